/*
Pgorefresh carries a stale default.pgo to today's code, and plans the inlining,
so that go build makes a faster program.

	pgorefresh [refresh] [packages]  rewrite each main package's default.pgo
	pgorefresh record [-- args]      add a recording, or make the first
	pgorefresh check [packages]      exit with 3 if a profile is too stale
	pgorefresh bench [-- args]       measure the CPU time that it saves
	pgorefresh tune [-- args]        search for a profile that saves more
	pgorefresh explain [func]        say why a hot call is not inlined
	pgorefresh verify [packages]     ask the compiler what a refresh changes
	pgorefresh diff [old [new]]      compare two files or git revisions
	pgorefresh show file             print a profile as text
	pgorefresh version
	pgorefresh help [command]        list all of a command's flags

The flags that most people need are:

	-n        write nothing; say what a refresh would gain
	-o file   write there, for one build; "dir/" takes several packages
	-q, -v    say less, or more
	-html f   write a page that shows every function, old and new

# Input

Record, bench, tune and explain also take a package, after any function. With
none, a command takes "." if that is a main package, and else "./...".
The exit status is 0 on success, 1 on failure, and 2 for wrong usage.
Each main package has its own default.pgo, which is the input.

	-C dir             change to dir first
	-i file            read file in place of default.pgo, or standard input for "-";
	                   repeat it to add profiles up. For record, it is one to blend in
	-mod mode          as for go build

# Writing

A profile that is up to date is left alone, since a new one recompiles everything.
Under "//go:generate pgorefresh" nothing is then printed.

	-o file            write file in place of default.pgo, even if nothing changes;
	                   "dir/" gets one for each package, as dir/cmd/app/default.pgo
	-n                 write no profile
	-keep-labels       keep the profiler's labels in new recordings; they may name users

# The profiled code

The profiled code is looked for in the profile's snapshot, in git history and
in the module cache. To name it:

	-old dir|rev|none  the main package's folder in an old tree, a git revision,
	                   or none to match from the profile alone
	-old-binary file   the profiled executable
	-binary file       today's executable; with it, no source is needed

# Settings

The profile remembers these flags, so that a bare run gives the same file on
any machine. Give one anew to change it, as in -nested=false:

	-tags list         as for go build
	-goos os           the target system
	-goarch arch       the target architecture
	-cgo               whether cgo is enabled, as in -cgo=false
	-fips140 version   as for GOFIPS140
	-rename old=new    force a match; "old=" forbids one, "old=old" forgets; repeatable
	-name-distance n   the most edits between names that count as near (default 2)
	-min-quality q     count matches worse than q as lost: precise, adjusted or guessed
	-guess             infer weight for new calls in hot blocks
	-nested            add edges that continue inlining inside inlined calls
	-withhold          leave out the inlining that costs more than it gains
	-plain             turn off -guess, -nested and -withhold, unless named
	-noinline func     never let the profile inline func; "func=false" forgets; repeatable
	-compact           keep only what the compiler and the next refresh read

By default -guess, -nested and -withhold are on. The first refresh takes the
platform from the recording, and what that does not tell from the environment.
Later the environment counts only for what -o writes.

# Record

Record runs the program with the arguments after --, again and again until the
time is up. A server is stopped then, or at Ctrl-C. It can also take samples
from benchmarks, from running servers, or from the files that -i names. It
blends them with those in default.pgo: a recording counts less as it ages, and
less if it has under 3000 samples in the program.

	-url url             a server with net/http/pprof, or any URL that answers with
	                     a CPU profile; repeat it for several instances
	-header line         send "Name: value" to each URL; repeatable
	-seconds n           how long to record (default 30)
	-half-life duration  the age at which a recording counts half as much as the
	                     newest (default 90d); remembered
	-replace             drop the earlier recordings
	-drop id             drop one recording; -v lists their ids; repeatable

# Check

Check exits with status 3 if the profile is empty, or over one of these limits.
Stale and lost count only the calls whose code a profile can change.

	-max-stale percent    the share of it that a refresh would bring back (default 5)
	-max-lost percent     the share that has no place in today's code (default 30)
	-max-decay percent    the planned calls that it does not optimize (default none)
	-require              fail if one of the main packages has no default.pgo
	-max-age duration     the age of the newest recording, as in 90d (default none)
	-against file         compare with a new sample, which may be short
	-max-missing percent  the calls in that sample that the profile lacks (default 25)

# Verify

Verify builds with the current and the refreshed profile, and runs neither.

	-off               compare with no PGO in place of the current profile

# Bench

Bench builds without PGO, with the recordings as they were taken, with the
current profile and with the refreshed one. It prints the CPU time that each
saves, and changes no file.

	-benchstat file    write each round's times for "benchstat -col pgo file"

# Tune

Tune tries other choices of inlining for the hottest functions. It stores those
that it confirms to be faster in default.pgo, and later refreshes apply them.
After Ctrl-C it keeps what it has confirmed.

	-clear             forget the stored choices, and run nothing

# The workload

Bench and tune run your code: the program with the arguments after --, which
must do a fixed amount of work and exit, or else benchmarks.

	-budget duration   how long bench measures after its builds (default 2m),
	                   or how long tune takes in all (default 10m)
	-alternate         run the builds in turns, and not at once on one core; that is
	                   the default if they write files, clash or use several cores

# Benchmarks

These select the benchmarks to run.

	-bench regexp      their names, as for go test
	-in packages       where they are (default: the program's packages in its module)

# Reports

These add to what a command prints, or give it in another form.

	-q                 print only warnings, and what fails a check
	-v                 add the old code, modules, renames, recordings, and all lost and
	                   withheld calls; for explain, every function and block
	-json              print a JSON object for each package
	-markdown file     write a summary for a pull request
	-html file         write a page that shows every function, old and new

# Diff

Diff lists the calls that became hot or cold, moved or were renamed, and the
changes of recordings and settings. Each side is a file, a git revision or
REVISION:PATH; they are HEAD and the work tree by default. For a revision it
takes the default.pgo in this folder, or else every one below it.

	-C dir             change to dir first
	-v                 list every call, under full names
	-json              print a JSON object for each profile
	-markdown file     write a summary for a pull request

# Show

Show is for git's textconv. It needs no module, and succeeds whatever the file holds.

	-C dir             change to dir first
*/
package main
