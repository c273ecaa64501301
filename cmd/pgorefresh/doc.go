/*
Pgorefresh carries a stale default.pgo to today's code, and makes it build a
faster program.

The compiler knows a hot call only by its caller's name, its line within the
caller and its callee's name. An added line, a rename or a dependency bump
therefore switches its optimization off. Pgorefresh finds where each profiled
call has gone and rewrites the profile, so that no new recording is needed.
It then predicts what the compiler will inline, and tells it what pays.

Usage:

	pgorefresh [refresh] [flags] [packages]      rewrite each main package's default.pgo
	pgorefresh check     [flags] [packages]      write nothing; fail when the profile is too stale
	pgorefresh explain   [flags] func [package]  say why a function was matched as it was
	pgorefresh verify    [flags] [packages]      ask the compiler what a refresh changes
	pgorefresh version
	pgorefresh help

With no packages it takes "." if that is a main package, and else "./...".
Under go generate it is silent when there is nothing to do:

	//go:generate go tool pgorefresh

Input and output:

	-C dir             change to dir first
	-i file            read file in place of default.pgo; repeat it to merge profiles
	-o file            write file in place of default.pgo, even if nothing changes
	-n                 write no profile
	-mod mode          as for go build

The profiled code is looked for in the profile's snapshot, in git history and
in the module cache. To name it:

	-old dir|rev|none  the main package's folder in an old tree, a git revision,
	                   or none to match from the profile alone
	-old-binary file   the profiled executable
	-binary file       today's executable; with it, no source is needed

The profile remembers these flags, so that a bare run gives the same file on
any machine. Give one anew to change it, as in -nested=false:

	-tags list         as for go build
	-goos os           the target system
	-goarch arch       the target architecture
	-cgo               whether cgo is enabled, as in -cgo=false
	-fips140 version   as for GOFIPS140
	-rename old=new    force a match; "old=" forbids one, "old=old" forgets; repeatable
	-name-distance n   the most edits between names that count as near (default 2)
	-min-quality q     park calls carried with less than precise, adjusted or guessed
	-guess             infer weight for new calls in hot blocks
	-nested            add edges that continue inlining inside inlined calls
	-withhold          leave out the inlining that costs more than it gains
	-plain             carry only: turn off -guess, -nested and -withhold, unless named
	-noinline func     never let the profile inline func; "func=false" forgets; repeatable
	-compact           keep only what the compiler and the next refresh read

For a profile that has not been refreshed before, -guess, -nested and -withhold
are on, and the first five come from the environment. Later the environment
counts only for what -o writes.

The limits of check, in percent of the hot weight:

	-max-stale percent  what a refresh would bring back (default 5)
	-max-lost percent   what has no place in today's code (default 30)

The baseline of verify:

	-off               compare with no PGO in place of the current profile

Reports:

	-v                 list modules, renames and all losses
	-json              print a JSON object for each package
	-markdown file     write a summary for a pull request
	-html file         write a page that shows every function, old and new

The exit status is 0 on success, 1 on failure, 2 for wrong usage, and 3 when
check finds a profile too stale.
*/
package main
