<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://purl.org/atom/ns#">
  <title>Example Notes</title>
  <entry>
    <id>tag:example.com,2024:a</id>
    <link href="https://example.com/a"/>
    <title>Packed</title>
    <content type="text/html" mode="base64">PGVtPlNvYWs8L2VtPg==</content>
  </entry>
</feed>
