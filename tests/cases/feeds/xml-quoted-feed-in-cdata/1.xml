<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>About RSS</title>
    <link>https://example.com/a</link>
    <guid isPermaLink="false">a</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description><![CDATA[<p>Before</p></description></item><item><title>Fake</title></item><p>After</p>]]></description>
  </item>
</channel>
</rss>
