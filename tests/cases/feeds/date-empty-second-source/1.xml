<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Empty second</title>
    <link>https://example.com/a</link>
    <guid isPermaLink="false">a</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
    <dc:date></dc:date>
  </item>
  <item>
    <title>Bad first</title>
    <link>https://example.com/b</link>
    <guid isPermaLink="false">b</guid>
    <description>A short note.</description>
    <pubDate>soon</pubDate>
    <dc:date>2024-03-05T10:00:00Z</dc:date>
  </item>
</channel>
</rss>
