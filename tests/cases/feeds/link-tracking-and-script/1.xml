<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Tracked</title>
    <link>https://example.com/a?utm_source=rss&amp;page=2&amp;fbclid=x#top</link>
    <guid isPermaLink="false">a?utm_source=rss&amp;page=2&amp;fbclid=x#top</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
  </item>
  <item>
    <title>Sowing beans</title>
    <link>javascript:marker()</link>
    <atom:link href="https://example.com/beans"/>
  </item>
</channel>
</rss>
