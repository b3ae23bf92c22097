// Each line of java_dates.txt is what Rhino on Java 17 makes of this script, in the zone America/New_York.
var lines = [], C = java.util.Calendar, D = java.text.DateFormat;
['en_US', 'en_GB', 'de_DE', 'fr_FR', 'es_ES', 'nl_NL', 'pt_BR', 'zh_CN'].forEach(function (tag) {
  var locale = new java.util.Locale(tag.slice(0, 2), tag.slice(3)), c = new java.util.GregorianCalendar(locale);
  c.clear();
  c.set(2020, 11, 27, 14, 5, 9);
  [0, 5, 2, 70, 231].forEach(function (days) {
    c.add(c.DAY_OF_MONTH, days);
    var line = [tag, c.getFirstDayOfWeek(), c.getTimeInMillis()], date = new java.util.Date(c.getTimeInMillis());
    for (var field = 1; field <= C.DST_OFFSET; field++) line.push(c.get(field));
    for (var style = D.FULL; style <= D.SHORT; style++) line.push(D.getDateInstance(style, locale).format(date));
    ['D', 'E', 'EEEE', 'ww', 'W', 'MMM', 'MMMM', 'yy'].forEach(function (p) { line.push(java.text.SimpleDateFormat(p, locale).format(date)); });
    lines.push(line.join('|'));
  });
});
var c = new java.util.GregorianCalendar(2024, 0, 31), utc = new java.text.SimpleDateFormat('yyyy-MM-dd HH:mm Z');
utc.setTimeZone(java.util.TimeZone.getTimeZone('GMT+2'));
[
  function () { c.add(C.MONTH, 1); }, function () { c.add(C.YEAR, 1); }, function () { c.set(C.DATE, 31); c.set(C.MONTH, C.MAY); },
  function () { c.set(C.DAY_OF_WEEK, C.MONDAY); }, function () { c.set(C.WEEK_OF_YEAR, 10); }, function () { c.add(C.HOUR, 24 * 7); },
  function () { c.set(C.DAY_OF_YEAR, 306); }, function () { c.set(C.HOUR_OF_DAY, 1); }, function () { c.set(C.AM_PM, C.PM); },
  function () { c.set(2024, 2, 10, 2, 30); }, function () { c.setTime(utc.parse('2023-12-31 23:00 -0800')); },
  function () { c.setTimeZone(java.util.TimeZone.getTimeZone('Asia/Tokyo')); },
].forEach(function (change) {
  change();
  lines.push([c.getTime(), utc.format(c.getTime()), c.get(C.HOUR), c.getActualMaximum(C.DATE), c.getActualMaximum(C.WEEK_OF_YEAR), c.getTime().getYear()].join('|'));
});
var s = new java.lang.String(' a.b..c.. ').trim();
lines.push([s.length(), s.split('\\.').length, s.split('\\.', 2)[1], s.split('')[0], s.replace('.', '$'), s.replaceAll('(\\w)\\.', '$1$1'), s.charAt(0), s.indexOf('b'),
  s == s.concat(''), s.compareTo('a'), s.hashCode(), s.matches('a'), java.lang.Double.toString(1e21), new java.text.DecimalFormat('#,##0.0').format(1234.25)].join('|'));
var result = lines.join('\n');
