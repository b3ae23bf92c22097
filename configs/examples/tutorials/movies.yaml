# A text file as XML, with two fields as attributes.
steps:
  - text_input: {path: movies.txt}
  - xml_output: {path: out/movies.xml, root: Movies, row: Movie, attributes: [Year, Duration]}
