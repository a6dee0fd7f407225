















































































<?xml version="1.0" encoding="ISO-8859-1"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Café</title>
    <link>https://example.com/a</link>
    <guid isPermaLink="false">a</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
  </item>
</channel>
</rss>
