<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Pruning pears</title>
    <link>https://example.com/pears</link>
    <description>Cut them back <![CDATA[ in winter.</description>
  </item>
  <item>
    <title>Sowing beans</title>
    <link>https://example.com/beans</link>
    <description>Soak them overnight.</description>
  </item>
</channel>
</rss>
