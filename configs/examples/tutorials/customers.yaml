# The customers of one country as a workbook, or all of them:
#   ladle run customers.yaml -p country=Italy
params: {country: null}
steps:
  - text_input: {path: customers.txt, trim: false, types: {CUSTOMER_KEY: integer}}
  - compute: {fields: {filter_country: ":country"}}
  - filter: {where: "COUNTRY = :country or :country is null"}
  - excel_output: {path: out/selected_country_customers.xls, masks: {CUSTOMER_KEY: "###,###.00"}}
