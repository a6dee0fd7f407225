<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://www.w3.org/2005/Atom">
  <title>Example Notes</title>
  <entry>
    <id>tag:example.com,2024:beans</id>
    <link href="https://example.com/beans"/>
    <title>Sowing beans</title>
  </entry>
</feed>
