<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/" xml:lang="en">
  <title>Sample Almanac</title>
  <subtitle>Sample posts on the sea, the sky and the seasons</subtitle>
  <id>{{site}}/almanac/</id>
  <link href="{{site}}/almanac/"/>
  <icon>{{site}}/almanac/icon.svg</icon>
  <updated>{{1 hours ago}}</updated>
  <author><name>The Almanac desk</name></author>

  <entry>
    <title>Why the tide comes twice a day</title>
    <id>{{site}}/almanac/tides</id>
    <link href="{{site}}/almanac/tides"/>
    <updated>{{1 hours ago}}</updated>
    <media:thumbnail url="{{site}}/almanac/tides.svg"/>
    <content type="html"><![CDATA[
      <p>The Moon passes overhead about once a day, yet on most coasts the sea comes in twice. The
      second tide is the interesting one, because it arrives when the Moon is under your feet.</p>
      <figure>
        <img src="{{site}}/almanac/tides.svg" width="800" height="450"
          alt="The Earth inside an oval of water that points at the Moon">
        <figcaption>Two bulges and one Moon. Nothing here is to scale.</figcaption>
      </figure>
      <h2>A difference, not a pull</h2>
      <p>It is tempting to say that the Moon lifts the water. But the Moon pulls on everything: the
      sea, the sea bed, and the whole planet beneath. If it pulled on all of them equally they would
      fall towards it together, and nobody would notice a thing.</p>
      <p>Gravity weakens with distance, though, and the Earth is wide. The near side is pulled a
      little more than the centre, and the centre a little more than the far side. So the planet is
      gently stretched, and a stretched thing has two ends.<sup id="ref-1"><a href="#note-1">1</a></sup></p>
      <blockquote><p>There is a tide in the affairs of men,<br>Which, taken at the flood, leads on
      to fortune.</p><p>— Shakespeare, <cite>Julius Caesar</cite></p></blockquote>
      <h2>Fifty minutes late</h2>
      <p>While the Earth turns once, the Moon moves on along its orbit, and it takes us about fifty
      minutes to catch up. High tides are therefore some 12 hours and 25 minutes apart. The beach
      that was wide at breakfast today will be under water at breakfast in a week.</p>
      <h2>The Sun joins in</h2>
      <p>The Sun raises tides too, a little under half as strong as the
      Moon's.<sup id="ref-2"><a href="#note-2">2</a></sup> Twice a month the two line up, and twice
      a month they work at right angles.</p>
      <table>
        <thead><tr><th>Moon</th><th>Sun and Moon are</th><th>Tide</th><th>Range</th></tr></thead>
        <tbody>
          <tr><td>New</td><td>In line</td><td>Spring</td><td>Large</td></tr>
          <tr><td>First quarter</td><td>At right angles</td><td>Neap</td><td>Small</td></tr>
          <tr><td>Full</td><td>In line</td><td>Spring</td><td>Large</td></tr>
          <tr><td>Last quarter</td><td>At right angles</td><td>Neap</td><td>Small</td></tr>
        </tbody>
      </table>
      <h2>And then the land gets in the way</h2>
      <p>The neat oval belongs to a planet with no continents. Real oceans are basins, and each
      sloshes at its own pace, like water carried in a tray. Where a bay's rhythm is near the Moon's,
      the tide grows enormous: in the Bay of Fundy it can pass fifteen metres. Much of the
      Mediterranean makes do with the depth of a bucket.</p>
      <h3>Before you go to the shore</h3>
      <ul>
        <li>Use the table for your own harbour. The next one along may be an hour out.</li>
        <li>Visit rock pools at a spring low tide, and follow the water as it leaves.</li>
        <li>Turn back early. The sea rises fastest halfway between low and high.</li>
      </ul>
      <hr>
      <ol>
        <li id="note-1">The rock stretches too, by a few tens of centimetres.
          <a href="#ref-1">↩</a></li>
        <li id="note-2">Its pull is far greater, but it is so distant that the pull hardly differs
          from one side of the Earth to the other. <a href="#ref-2">↩</a></li>
      </ol>
    ]]></content>
  </entry>

  <entry>
    <title>Three clouds that tell you about tomorrow</title>
    <id>{{site}}/almanac/clouds</id>
    <link href="{{site}}/almanac/clouds"/>
    <updated>{{22 hours ago}}</updated>
    <media:thumbnail url="{{site}}/almanac/clouds.svg"/>
    <content type="html"><![CDATA[
      <p>A warm front leans forward as it travels, so its top arrives many hours before its rain.
      Learn three clouds and you can watch it coming.</p>
      <img src="{{site}}/almanac/clouds.svg" width="800" height="450" alt="Clouds over green hills">
      <dl>
        <dt>Cirrus</dt><dd>High wisps of ice. If they thicken, pay attention.</dd>
        <dt>Cirrostratus</dt><dd>A milky veil, often with a ring around the Sun.</dd>
        <dt>Altostratus</dt><dd>A grey sheet that takes your shadow away. Fetch the washing.</dd>
      </dl>
    ]]></content>
  </entry>

  <entry>
    <title>How to tell a planet from a star</title>
    <id>{{site}}/almanac/planets</id>
    <link href="{{site}}/almanac/planets"/>
    <updated>{{75 hours ago}}</updated>
    <content type="html"><![CDATA[
      <p>Stars twinkle, and planets mostly do not. A star is so far away that it is a single point,
      which every ripple in the air can nudge. A planet is a tiny disc, and the ripples across it
      cancel out.</p>
      <p>If you are still unsure, sketch it with its neighbours and come back in a month. The one
      that has wandered off is the planet.</p>
    ]]></content>
  </entry>

  <entry>
    <title>The yellow was in the leaf all along</title>
    <id>{{site}}/almanac/leaves</id>
    <link href="{{site}}/almanac/leaves"/>
    <updated>{{190 hours ago}}</updated>
    <content type="html"><![CDATA[
      <p>In autumn a tree takes its chlorophyll apart and stores what it can use again. What remains
      is the yellow that the green had hidden all summer.</p>
      <p>Red is another matter: the leaf makes it fresh, most of all when bright days follow cool
      nights.</p>
    ]]></content>
  </entry>
</feed>
