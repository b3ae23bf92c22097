# A CSV file, a line of JavaScript, and a padded text file.
params: {number_mask: "0.0"}
steps:
  - text_input: {path: propinsi.csv}
  - script:
      fields: {Deskripsi_lengkap: text}
      code: Deskripsi_lengkap = "Propinsi " + Deskripsi
  - sequence: {field: No_urut}
  - text_output:
      path: out/propinsi.txt
      separator: ;
      line_end: crlf
      widths: {Deskripsi: 25}
      masks: {No_urut: "${number_mask}"}
