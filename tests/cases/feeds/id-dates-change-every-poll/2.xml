<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Lifting leeks</title>
    <link>https://example.com/leeks</link>
    <pubDate>06 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
  </item>
  <item>
    <title>Sowing beans</title>
    <link>https://example.com/beans</link>
    <pubDate>06 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
  </item>
  <item>
    <title>Pruning pears</title>
    <link>https://example.com/pears</link>
    <pubDate>06 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
  </item>
</channel>
</rss>
