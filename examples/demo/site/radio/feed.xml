<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">
  <channel>
    <title>Sample Radio</title>
    <link>{{site}}/radio/</link>
    <description>A sample podcast, one note at a time</description>
    <image><url>{{site}}/radio/icon.svg</url><title>Sample Radio</title><link>{{site}}/radio/</link></image>

    <item>
      <title>Episode 2: An octave lower</title>
      <link>{{site}}/radio/2</link>
      <dc:creator>The Radio desk</dc:creator>
      <dc:date>{{12 hours ago}}</dc:date>
      <enclosure url="{{site}}/tones/220/tone.wav" type="audio/wav" length="48044"/>
      <itunes:duration>3</itunes:duration>
      <description><![CDATA[
        <p>Halve a note's frequency and you get the same note, only deeper. Here are three seconds of
        220 Hz, to compare with the last episode.</p>
      ]]></description>
    </item>

    <item>
      <title>Episode 1: The note that orchestras tune to</title>
      <link>{{site}}/radio/1</link>
      <dc:creator>The Radio desk</dc:creator>
      <dc:date>{{180 hours ago}}</dc:date>
      <enclosure url="{{site}}/tones/440/tone.wav" type="audio/wav" length="48044"/>
      <itunes:duration>3</itunes:duration>
      <description><![CDATA[
        <p>Before a concert the oboe plays an A, and everybody else agrees with it. This is that A:
        440 vibrations a second, fading like a tuning fork.</p>
      ]]></description>
    </item>
  </channel>
</rss>
