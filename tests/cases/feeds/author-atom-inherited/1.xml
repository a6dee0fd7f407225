<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Example Notes</title>
  <entry>
    <id>tag:example.com,2024:a</id>
    <link href="https://example.com/a"/>
    <title>Inherits</title>
    <source><title>Elsewhere</title><id>other</id></source>
  </entry>
  <entry>
    <id>tag:example.com,2024:b</id>
    <link href="https://example.com/b"/>
    <title>Own</title>
    <author><name>Town Desk</name><email>town@example.com</email></author>
  </entry>
  <author><name>Garden Desk</name></author>
</feed>
