<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <description><![CDATA[From the garden</description>
  <item>
    <title><![CDATA[Pruning pears]]></title>
    <link>https://example.com/pears</link>
    <description><![CDATA[<p>Cut them back in winter.</description>
  </item>
  <item>
    <title><![CDATA[Sowing beans</title>
    <link>https://example.com/beans</link>
    <description><![CDATA[<p>Soak them overnight.</description>
  </item>
  <item>
    <title><![CDATA[Lifting leeks]]></title>
    <link>https://example.com/leeks</link>
    <description><![CDATA[<p>Use a fork.</p>]]></description>
  </item>
</channel>
</rss>
