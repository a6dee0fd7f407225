<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/">
  <channel>
    <title>Sample Kitchen</title>
    <link>{{site}}/kitchen/</link>
    <description>Sample posts on plain cooking</description>
    <image><url>{{site}}/kitchen/icon.svg</url><title>Sample Kitchen</title><link>{{site}}/kitchen/</link></image>

    <item>
      <title>A loaf that makes itself overnight</title>
      <link>{{site}}/kitchen/loaf</link>
      <dc:creator>The Kitchen desk</dc:creator>
      <dc:date>{{5 hours ago}}</dc:date>
      <media:thumbnail url="{{site}}/kitchen/loaf.svg"/>
      <description><![CDATA[
        <p>Time does the same work as kneading, and asks less of your arms. Stir this together after
        supper and bake it before lunch.</p>
        <img src="{{site}}/kitchen/loaf.svg" width="800" height="450" alt="A round loaf on a board">
        <table>
          <thead><tr><th>Ingredient</th><th>Weight</th><th>Share of the flour</th></tr></thead>
          <tbody>
            <tr><td>Strong white flour</td><td>500 g</td><td>100%</td></tr>
            <tr><td>Cool water</td><td>375 g</td><td>75%</td></tr>
            <tr><td>Salt</td><td>10 g</td><td>2%</td></tr>
            <tr><td>Instant yeast</td><td>1 g</td><td>0.2%</td></tr>
          </tbody>
        </table>
        <ol>
          <li>Mix, cover, and leave for about fourteen hours.</li>
          <li>Fold the dough into a ball, and let it rise for an hour or two more.</li>
          <li>Bake in a hot lidded pot at 230 °C for 30 minutes, then 15 without the lid.</li>
          <li>Wait until it is cool. This is the hard part.</li>
        </ol>
      ]]></description>
    </item>

    <item>
      <title>Onions take longer than the recipe says</title>
      <link>{{site}}/kitchen/onions</link>
      <dc:creator>The Kitchen desk</dc:creator>
      <dc:date>{{50 hours ago}}</dc:date>
      <description><![CDATA[
        <p>Ten minutes will soften an onion. To turn it brown and sweet takes nearer forty-five,
        because the water has to leave first.</p>
        <p>Use a wide pan and a low flame, and make <em>three times</em> what you need. They freeze
        well.</p>
      ]]></description>
    </item>

    <item>
      <title>When the soup is missing something, try lemon</title>
      <link>{{site}}/kitchen/lemon</link>
      <dc:creator>The Kitchen desk</dc:creator>
      <dc:date>{{140 hours ago}}</dc:date>
      <description><![CDATA[
        <p>You have salted it twice and it still tastes flat. Put a spoonful in a cup, add two drops
        of lemon or vinegar, and taste again. If it wakes up, do the same for the pot.</p>
      ]]></description>
    </item>
  </channel>
</rss>
