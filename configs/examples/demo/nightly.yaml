# A whole night, for cron or Task Scheduler: ladle run nightly.yaml -p night=2
name: nightly
params:
  night: 2
  alert_url: null                 # a chat channel's webhook, to be told of a failure
timeout: 2h
retries: 2                        # only after a fault that passes, such as a lost connection
tasks:
  - name: extracts
    wait_for_file:
      path: ["night${night}.csv", "products${night}.csv", "sales${night}.csv"]
      stable_for: 1s
    timeout: 30m

  - name: customers
    run: customers.yaml
    params: {file: "night${night}.csv"}
  - name: sales                   # it gets night from the job
    run: sales.yaml

  - name: audit customers
    audit: dim_customer
  - name: audit products
    audit: dim_product

  - name: count
    sql: select count(*) as orphans from fact_sales where customer_key = 0
    as_variables: true
  - name: orphans
    when: ":orphans > 0"
    abort: ${orphans} sales have no customer

  - name: alert
    on_failure: job
    when: ":alert_url is not null"
    webhook: ${alert_url}
