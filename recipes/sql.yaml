# The statements really run, once for each sample. Keep passwords in the client's own file or
# variable (~/.pgpass, ~/.my.cnf, a wallet): the result file holds every parameter.
summary: your own query file against your own running database

settings:
  query: {type: file, summary: the file with the statements}
  client: {default: psql, choices: [psql, mysql, sqlplus], summary: the program that sends them}
  database: {default: '', summary: "a name or connection string; empty for the client's default"}

external-server: true
budget: 10m

cases:
  client=psql:
    programs: {psql: postgresql-client}
    command: >
      LANGUAGE=C exec {psql} -X -w -v ON_ERROR_STOP=1 -o /dev/null -c '\timing on'
      -f {query} ${SPECTAX_DATABASE:+-d "$SPECTAX_DATABASE"}
    read: psql
  client=mysql:
    programs: {mysql|mariadb: mariadb-client}
    # Only the lines that tell a time are kept, since the rows may be many.
    command: |
      {mysql} -vvv ${SPECTAX_DATABASE:+-D "$SPECTAX_DATABASE"} <{query} >{dir}/output &&
        grep -aE '^(Query OK|Empty set|[0-9]+ rows? in set).* sec\)$' {dir}/output
    read: mysql
  client=sqlplus:
    programs: {sqlplus: oracle-instantclient-sqlplus}
    command: |
      { printf '%s\n' 'WHENEVER SQLERROR EXIT FAILURE' 'SET TIMING ON'; cat {query}; echo; } |
        {sqlplus} -S -L "${SPECTAX_DATABASE:-/}" >{dir}/output || { tail {dir}/output; exit 1; }
      grep -aE '^(Elapsed:|ORA-|SP2-)' {dir}/output
    read: sqlplus
