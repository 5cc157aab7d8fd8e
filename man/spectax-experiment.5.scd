spectax-experiment(5) "spectax"

# NAME

spectax-experiment - a spectax study as a YAML file

# DESCRIPTION

*spectax run* _FILE_*.yaml* runs the study that the file describes. A file holds
commands, so run only those that you trust. *spectax workloads pgbench* prints
one to start from.

Every option of *spectax-run*(1) is a key without its dashes; *-o* is *result*.
Flags are *true* or *false*, and *slice: false* means *--no-slice*. Hooks take a
list; *vary*, *param*, *metric*, *rate* and *env* also take a map. The command
line overrides the file. *--change-system* and *--reboot* are accepted only on
the command line.

Every scalar is a string. Put quotes around a text that begins with *{*. An
unknown or repeated key is an error.

# KEYS

*command*
	A list, run directly; or a text, run by *sh -c*.

*workload*
	A built-in workload or a recipe to build on.

*summary*
	One line.

*settings*
	For each name a default, or a map of *default*, *emulated*, *summary*, and
	*choices* or *type*.

*programs*
	_NAME_: _PACKAGE_. *{*_NAME_*}* is then that program's path.

*search*
	Directories or glob patterns in which to look for them.

*files*
	_NAME_: _TEXT_, written into *{dir}* with names expanded.

*user*
	The user that runs the hooks, the server and the command when spectax runs
	as root.

*unset*
	Environment variables to remove for them, as glob patterns.

*external-server*
	*true* when a server that spectax does not start does the work.

*cases*
	_SETTING_=_VALUE_: and further keys that apply to that value.

# EXAMPLE

```
vary:
  ssbd: [off, on]
param:
  level: [1, 9]
setup: seq 200000 >{dir}/numbers
command: [gzip, -c, '-{level}', '{dir}/numbers']
runs: 5
```

# SEE ALSO

*spectax*(1), *spectax-run*(1), *spectax-workloads*(1)
