<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Content</title>
    <link>https://example.com/a</link>
    <guid isPermaLink="false">a</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
    <content>Soak &lt;em&gt;well&lt;/em&gt;.</content>
  </item>
  <item>
    <title>Notes</title>
    <link>https://example.com/b</link>
    <guid isPermaLink="false">b</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>First.

Second.</description>
  </item>
</channel>
</rss>
