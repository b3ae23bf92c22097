# A file with notes below the data, a date mask, and two columns called Country.
steps:
  - text_input:
      path: usa_201209.txt
      footer: 2
      types: {Date: timestamp}
      masks: {Date: dd/MM/yy HH:mm}
  - select:
      drop: [Venue]
      rename: {Date: match_date, Country: home_team, Matches: results, Country_1: away_team}
  - text_output: {path: out/matches.txt, separator: ;}
