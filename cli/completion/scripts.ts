/**
 * Each hands the line so far to `ordain completion SHELL --answer`, and falls back to file names. The line travels in
 * the environment, as it may hold a secret.
 */
export const SCRIPTS = {
  bash: `_ordain() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
    ORDAIN_LINE=\${COMP_LINE:0:COMP_POINT} ORDAIN_WORD=$2 command ordain completion bash --answer 2>/dev/null </dev/null
  )
  if [[ \${COMPREPLY[0]-} == *: ]]; then compopt -o nospace 2>/dev/null || true; fi
}
complete -o default -F _ordain ordain
`,
  zsh: `#compdef ordain
_ordain() {
  local -a found whole partial
  local line="\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
  found=(\${(f)"$(ORDAIN_LINE=$line command ordain completion zsh --answer 2>/dev/null </dev/null)"})
  if (( ! $#found )); then
    [[ $PREFIX != --*=* ]] || compset -P 1 '*='
    _files
    return
  fi
  partial=(\${(M)found:#*\\\\:})
  whole=(\${found:#*\\\\:})
  _describe ordain whole -- partial -S ''
}
if [[ \${funcstack[1]-} == _ordain ]]; then _ordain "$@"; else compdef _ordain ordain; fi
`,
  fish: `function __ordain_complete
    set -lx ORDAIN_LINE (commandline -cp | string collect)
    set -l found (command ordain completion fish --answer 2>/dev/null </dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path (commandline -ct | string replace -r -- '^--[^=]*=' '')
    end
end
complete -c ordain -e
complete -c ordain -f -a '(__ordain_complete)'
`,
} as const;

export type Shell = keyof typeof SCRIPTS;
