<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>&lt;![CDATA[Sowing beans]]&gt;</title>
    <link>https://example.com/beans</link>
    <guid isPermaLink="false">beans</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>&lt;![CDATA[&lt;em&gt;Soak&lt;/em&gt;]]&gt;</description>
  </item>
</channel>
</rss>
