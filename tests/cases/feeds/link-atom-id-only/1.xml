<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Example Notes</title>
  <entry>
    <title>Sowing beans</title>
    <id> https://example.com/beans </id>
  </entry>
</feed>
