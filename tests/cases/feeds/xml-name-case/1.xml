<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <Item>
    <TITLE>Sowing beans</title>
    <Link>https://example.com/beans</Link>
    <pubdate>05 Mar 2024 10:00:00 GMT</pubdate>
  </Item>
</channel>
</rss>
