<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item xml:base="http://[bad">
    <title>Sowing beans</title>
    <link>/beans</link>
    <enclosure url="beans.mp3" type="audio/mpeg"/>
  </item>
</channel>
</rss>
