/*
Pgorefresh carries a stale default.pgo to today's code, and makes it build a
faster program.

The compiler knows a hot call only by its caller's name, its line within the
caller and its callee's name. An added line, a rename or a dependency bump
therefore switches its optimization off. Pgorefresh finds where each profiled
call has gone and rewrites the profile, so that no new recording is needed.
It then predicts what the compiler will inline, and tells it what pays.

Usage:

	pgorefresh [refresh] [flags] [packages]           rewrite each main package's default.pgo
	pgorefresh record    [flags] [package]            add a new recording to default.pgo, or make the first
	pgorefresh check     [flags] [packages]           write nothing; fail when the profile is too stale
	pgorefresh bench     [flags] [package] [-- args]  measure the CPU time that each profile saves
	pgorefresh tune      [flags] [package] [-- args]  search for the profile that saves the most
	pgorefresh diff      [flags] [old [new]]          compare two profiles: files or git revisions
	pgorefresh show      [flags] file                 print a profile as stable text
	pgorefresh explain   [flags] func [package]       say why a function was matched as it was
	pgorefresh verify    [flags] [packages]           ask the compiler what a refresh changes
	pgorefresh version
	pgorefresh help      [command]

With no packages it takes "." if that is a main package, and else "./...".
Under go generate it is silent when there is nothing to do:

	//go:generate pgorefresh

The exit status is 0 on success, 1 on failure, 2 for wrong usage, and 3 when
check finds a profile too stale.

# Input

Each main package has its own default.pgo, which is the input.

	-C dir             change to dir first
	-i file            read file in place of default.pgo, or standard input for "-";
	                   repeat it to add profiles up. For record, it is one to blend in
	-mod mode          as for go build

# Writing

A profile that is up to date is left alone, since a new one recompiles everything.

	-o file            write file in place of default.pgo, even if nothing changes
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

Record takes samples from benchmarks, from servers, or from the files that -i
names. It blends them with those in default.pgo: a recording counts less as it
ages, and less if it has under 3000 samples in the program.

	-url url             a server with net/http/pprof, or any URL that answers with
	                     a CPU profile; repeat it for several instances
	-header line         send "Name: value" to each URL; repeatable
	-seconds n           how long to record (default 30)
	-half-life duration  the age at which a recording counts half as much as the
	                     newest (default 90d); remembered
	-replace             drop the earlier recordings
	-drop id             drop one recording; -v lists their ids; repeatable

# Check

Check fails if the profile is over one of these limits. The hot weight is the
samples on the calls that the compiler optimizes.

	-max-stale percent    the hot weight that a refresh would bring back (default 5)
	-max-lost percent     the hot weight that has no place in today's code (default 30)
	-max-age duration     the age of the newest recording, as in 90d (default none)
	-against file         compare with a new sample, which may be short
	-max-missing percent  the calls in that sample that the profile lacks (default 25)

# Verify

Verify builds with the current and the refreshed profile, and runs neither.

	-off               compare with no PGO in place of the current profile

# Bench

Bench builds without PGO, with the current profile and with the refreshed one.
It prints the CPU time that each profile saves, and changes no file.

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

	-v                 list modules, renames, recordings and all losses; for explain,
	                   every function and block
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
