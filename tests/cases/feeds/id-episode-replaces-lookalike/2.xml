<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>The news</title>
    <link>https://example.com/news</link>
    <guid isPermaLink="false">news-6</guid>
    <pubDate>06 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
    <enclosure url="https://example.com/6.mp3" type="audio/mpeg"/>
  </item>
</channel>
</rss>
