<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Episode</title>
    <link>https://example.com/a</link>
    <guid isPermaLink="false">a</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <enclosure url="https://example.com/a.mp3?a=1&amp;b=2&c=3"/>
    <itunes:summary>About compost.</itunes:summary>
    <itunes:duration>99999999999999999999999</itunes:duration>
    <media:title type="text"/>
  </item>
</channel>
</rss>
