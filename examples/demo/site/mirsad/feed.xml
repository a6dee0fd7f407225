<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="ar">
  <title>المرصد التجريبي</title>
  <id>{{site}}/mirsad/</id>
  <link href="{{site}}/mirsad/"/>
  <icon>{{site}}/mirsad/icon.svg</icon>
  <updated>{{9 hours ago}}</updated>
  <author><name>قسم الفلك</name></author>

  <entry>
    <title>نجوم تحمل أسماء عربية</title>
    <id>{{site}}/mirsad/stars</id>
    <link href="{{site}}/mirsad/stars"/>
    <updated>{{9 hours ago}}</updated>
    <content type="html"><![CDATA[
      <div dir="rtl" lang="ar">
        <p>يحمل كثير من النجوم اللامعة أسماء عربية، انتقلت إلى لغات العالم مع ترجمة كتب الفلك.</p>
        <h2>ثلاثة أمثلة</h2>
        <ul>
          <li><strong>الدبران</strong> (Aldebaran): سُمّي بذلك لأنه يتبع الثريا في السماء.</li>
          <li><strong>النسر الطائر</strong> (Altair): ألمع نجوم كوكبة العقاب.</li>
          <li><strong>الذنب</strong> (Deneb): يقع في ذيل كوكبة الدجاجة.</li>
        </ul>
        <p>هذه مقالة تجريبية لعرض النص من اليمين إلى اليسار.</p>
      </div>
    ]]></content>
  </entry>
</feed>
