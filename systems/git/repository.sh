# shellcheck shell=sh disable=SC2154,SC2016,SC2015
# All that git is asked to do. It runs as the owner of the folder, $path, so that root never heeds another user's
# hooks or configuration.

unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export LC_ALL=C GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0 GIT_HTTP_LOW_SPEED_LIMIT=1 GIT_HTTP_LOW_SPEED_TIME=60
cd -- "$path" || exit 1

# Only the repository's own server is told the password, which is in no process's arguments.
git() {
  [ -z "$git_username" ] || set -- -c credential.helper= \
    -c "credential.$server.helper=!answer() { printf 'username=%s\\npassword=%s\\n' \"\$git_username\" \"\$git_password\"; }; answer" "$@"
  command git -c advice.detachedHead=false -c gc.autoDetach=false -c protocol.ext.allow=never "$@"
}

stop() {
  printf '%s\n' "$*" >&2
  exit 1
}

commit_of() { git rev-parse -q --verify "$1^{commit}" 2>/dev/null; }
current_branch() { git symbolic-ref -q --short HEAD || true; }
edited_files() { git status --porcelain --untracked-files=no; }
# One that was cloned by hand may have a token there, which is neither shown nor taken away.
remote_url() { git config --get "remote.$remote.url" | sed 's|^\([a-z]*://\)[^/@]*:[^/@]*@|\1|'; }
is_commit_name() { case $1 in *[!0-9a-f]*) return 1 ;; ???????*) ;; *) return 1 ;; esac }

# How many of the commits that its arguments name never came from a server.
count_own() { git rev-list --count --ignore-missing "$@" --not --remotes --glob=refs/ordain/fetched; }

# Whether HEAD is what $version names. Only a branch is worth asking the server about.
is_current() {
  if [ "$version" != HEAD ] && [ "$version" != "$branch" ]; then
    is_commit_name "$version" && [ "$(commit_of "$version")" = "$commit" ] && return
    [ "$(commit_of "refs/tags/$version")" = "$commit" ]
    return
  fi
  [ "$update" = true ] || return 0
  case $version in HEAD) ref=HEAD ;; *) ref=refs/heads/$version ;; esac
  tips=$(git ls-remote -- "$repository" "$ref") || stop "its server cannot be asked for the newest commit"
  printf '%s\n' "$tips" | grep -q "^$commit	$ref\$"
}

describe() {
  git rev-parse --git-dir >/dev/null
  commit=$(commit_of HEAD) || stop 'it is a repository with no commit checked out'
  branch=$(current_branch)
  edited=$(edited_files)
  printf '%s=%s\n' repository "$(remote_url)" commit "$commit" branch "$branch" \
    edited "$(printf '%s\n' "$edited" | sed -n '1s/^...//p')" ahead "$(count_own HEAD "refs/heads/$version")" \
    own "$(count_own HEAD --branches --tags --glob='refs/stas[h]')"
  [ -d .git ] && [ ! -d .git/worktrees ] || echo 'shared=yes'
  [ "$submodules" != true ] || [ ! -f .gitmodules ] || ! git submodule status --recursive | grep -q '^-' || echo 'partial=yes'
  [ -z "$version" ] || ! is_current || echo 'current=yes'
}

fetch() {
  [ -z "$depth" ] || set -- "--depth=$depth" "$@"
  git fetch -q --no-recurse-submodules "$@"
}

# Sets $commit and $branch to what $version names, and asks the server unless that is pinned and here.
resolve() {
  branch=''
  case $version in
    *@*) commit=${version##*@} && commit=${commit%+} && ! is_commit_name "$commit" || {
      branch=${version%@*}
      commit_of "$commit" >/dev/null || fetch -- "$remote" "$commit"
      return
    } ;;
  esac
  ! commit=$(commit_of "refs/tags/$version") || return 0
  ! is_commit_name "$version" || ! commit=$(commit_of "$version") || return 0
  ask_server
  git update-ref "refs/ordain/fetched/$commit" "$commit"
}

ask_server() {
  refs=$(git ls-remote --symref -- "$remote" HEAD "refs/heads/$version" "refs/tags/$version") || stop "Cannot reach the repository of $path."
  if [ "$version" = HEAD ]; then
    branch=$(printf '%s\n' "$refs" | sed -n 's|^ref: refs/heads/\(.*\)	HEAD$|\1|p')
    [ -n "$branch" ] || stop "The repository of $path has no default branch: give \`version\`."
  elif printf '%s\n' "$refs" | cut -f 2 | grep -qxF "refs/heads/$version"; then
    branch=$version
  fi
  if [ -n "$branch" ]; then
    ref=refs/remotes/$remote/$branch
    set -- "+refs/heads/$branch:$ref"
  elif printf '%s\n' "$refs" | cut -f 2 | grep -qxF "refs/tags/$version"; then
    ref=refs/tags/$version
    set -- "$ref:$ref"
  elif is_commit_name "$version"; then
    ref=$version
    set --
  else
    stop "The repository of $path has no branch or tag $version."
  fi
  if [ -z "$depth" ] && { [ "$single_branch" != true ] || [ $# = 0 ]; }; then set -- "$@" "+refs/heads/*:refs/remotes/$remote/*"; fi
  [ -z "$refspec" ] || set -- "$@" "$refspec"
  [ $# = 0 ] || fetch -- "$remote" "$@"
  commit_of "$ref" >/dev/null || fetch -- "$remote" "$ref" || true
  commit=$(commit_of "$ref") || stop "The repository of $path has no commit $version."
}

# Prints a commit that holds the changes to tracked files, if there are any.
store_edits() { git -c user.name=Ordain -c user.email=ordain@localhost stash create; }

discard_edits() {
  head=$(commit_of HEAD) || return 0
  for tip in "$head" $(commit_of "refs/heads/$branch"); do
    [ "$(count_own "$tip")" != 0 ] || continue
    [ "$force" = true ] || stop "$path has commits that its server lacks. Push them, or say force: true."
    git update-ref "refs/ordain/commits/$tip" "$tip"
    printf 'ordain-note: The commits that only %s had are kept there as refs/ordain/commits/%s.\n' "$path" "$tip"
  done
  [ "$force" = true ] || return 0
  edits=$(store_edits)
  [ -n "$edits" ] || return 0
  git update-ref --create-reflog "refs/ordain/edits/$head" "$edits"
  git reset -q --hard
  printf 'ordain-note: The edits in %s are discarded. To have them back: git stash apply %s\n' "$path" "$edits"
}

update_submodules() {
  [ "$submodules" = true ] && [ -f .gitmodules ] || return 0
  git submodule -q sync --recursive
  git submodule -q update --init --recursive
}

check_out() {
  [ -e .git ] || git -c init.defaultBranch=main init -q .
  [ "$(remote_url)" = "$repository" ] || git config "remote.$remote.url" "$repository"
  git config "remote.$remote.fetch" >/dev/null || git config "remote.$remote.fetch" "+refs/heads/*:refs/remotes/$remote/*"
  resolve
  if [ "$verify_commit" = true ]; then
    git verify-commit "$commit" 2>/dev/null || git verify-tag "$version" || stop "$version of $path has no valid signature."
  fi
  discard_edits
  # A file that git does not track is never overwritten, ignored or not.
  if [ -n "$branch" ]; then set -- -B "$branch"; else set -- --detach; fi
  git checkout -q --no-overwrite-ignore "$@" "$commit" --
  [ -z "$branch" ] || git config "branch.$branch.remote" >/dev/null || git branch -q -u "$remote/$branch" 2>/dev/null || true
  update_submodules
  case $version in *@*+) ! edits=$(commit_of "refs/ordain/edits/$commit") || git stash apply -q "$edits" ;; esac
}

list_refs() { git for-each-ref --format='%(refname) %(objectname)' refs/heads refs/tags refs/remotes refs/ordain; }

# Prints what `go_back` needs in $state.
snapshot() {
  [ ! -e "$(git rev-parse --git-path index.lock)" ] || stop "Another git is at work in $path, or has left its index.lock."
  printf '%s\n' "$(commit_of HEAD)" "$(current_branch)" "$(store_edits)" "$(git config --get "remote.$remote.url")"
  list_refs
}

go_back() {
  { read -r commit && read -r branch && read -r edits && IFS= read -r url; } <<END
$state
END
  rm -f "$(git rev-parse --git-path index.lock)"
  # A step that failed before it touched a file leaves nothing to check out.
  if [ "$(commit_of HEAD)" != "$commit" ] || ! git diff --quiet "${edits:-$commit}" --; then
    git -c core.quotePath=false diff --raw --no-renames --diff-filter=A "$commit" HEAD -- | sed -n 's/^:000000 160000 [^	]*	//p' |
      while IFS= read -r added; do git submodule -q deinit -f -- "$added"; done
    git checkout -q -f --detach "$commit" --
    [ -z "$edits" ] || git stash apply -q --index "$edits"
  fi
  git update-ref --no-deref HEAD "$commit"
  { printf '%s\n' "$state" | sed '1,4d; $d; s/^/was /' && list_refs | sed 's/^/now /'; } | awk '
    $2 ~ /\/HEAD$/ { next }
    $1 == "was" { was[$2] = $3 }
    $1 == "now" { if (!($2 in was)) print "delete", $2; else if (was[$2] == $3) delete was[$2] }
    END { for (ref in was) print "update", ref, was[ref] }' | git update-ref --stdin
  [ -z "$branch" ] || git symbolic-ref HEAD "refs/heads/$branch"
  if [ -n "$url" ]; then git config "remote.$remote.url" "$url"; else git config --remove-section "remote.$remote" 2>/dev/null || true; fi
  [ "$submodules" != true ] || [ ! -f .gitmodules ] || git submodule -q update --recursive --no-fetch
}

# Prints the files that git wrote, each ended by NUL.
list_files() {
  git ls-files -z --recurse-submodules
  [ ! -f .gitmodules ] || git submodule -q foreach --recursive 'printf "%s/.git\0" "$displaypath"'
}
