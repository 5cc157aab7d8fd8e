# The statements really run, once for each sample. Passwords come from the client's own file or
# variable (~/.pgpass, ~/.my.cnf, a wallet), since the result file holds every parameter.
summary: your own query file against your own running database

settings:
  query: {type: file, summary: the file with the statements}
  client: {default: psql, choices: [psql, mysql, sqlplus], summary: the program that sends them}
  database:
    default: ''
    type: connection
    summary: a name or connection string; empty for the client's default

external-server: true
budget: 10m

cases:
  client=psql:
    programs: {psql: postgresql-client}
    # A bare \timing of the file's own would turn the timing off.
    command: |
      file={query}
      if grep -q '^[[:space:]]*\\timing' "$file"; then
        sed 's/^[[:space:]]*\\timing.*//' "$file" >{dir}/query.sql && file={dir}/query.sql
      fi
      LANGUAGE=C exec {psql} -X -w -v ON_ERROR_STOP=1 -o /dev/null -c '\timing on' -f "$file" \
        ${SPECTAX_DATABASE:+-d "$SPECTAX_DATABASE"}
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
      { printf '%s\n' 'WHENEVER SQLERROR EXIT FAILURE' 'SET TIMING ON'
        grep -aviE '^ *set +timi(ng)? +off' {query}; } |
        {sqlplus} -S -L "${SPECTAX_DATABASE:-/}" >{dir}/output || { tail {dir}/output; exit 1; }
      grep -aE '^(Elapsed:|ORA-|SP2-)' {dir}/output
    read: sqlplus
