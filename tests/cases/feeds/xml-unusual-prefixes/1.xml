<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:c="http://purl.org/rss/1.0/modules/content/" xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:x="urn:example">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>Sowing beans</title>
    <link>https://example.com/beans</link>
    <guid isPermaLink="false">beans</guid>
    <pubDate>05 Mar 2024 10:00:00 GMT</pubDate>
    <description>A short note.</description>
    <c:encoded>The whole story.</c:encoded>
    <d:creator>Garden Desk</d:creator>
    <x:title>Not this</x:title>
  </item>
</channel>
</rss>
