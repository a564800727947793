#!/usr/bin/env bash
# Installs Bluesky's own server, with Node and PostgreSQL, in $RUMORGRAPH_DEVNET.
# Needs micromamba, make, g++ and Python. Steps that are already done are skipped.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${RUMORGRAPH_DEVNET:?set it to the folder to install in}"
cd "$RUMORGRAPH_DEVNET"
export PATH="$PWD/env/bin:$PATH"

if [ ! -x env/bin/node ] || [ ! -x env/bin/initdb ]; then
    micromamba create -q -y -p "$PWD/env" --override-channels -c conda-forge nodejs=22 postgresql=18
fi

# npm writes this copy of the lock last, so it tells what a finished install holds.
if ! node -e '
    const versions = (file) => require(file).packages
    const [wanted, present] = [process.argv[1], "./node_modules/.package-lock.json"].map(versions)
    for (const [name, { version, optional }] of Object.entries(wanted))
        if (name && !optional && present[name]?.version !== version) process.exit(1)
' "$here/package-lock.json" 2>/dev/null; then
    cp "$here/package.json" "$here/package-lock.json" .
    npm ci --no-audit --no-fund --ignore-scripts
fi

# Its install script would download a binary. Compile it against the local headers instead.
if ! node -e 'new (require("better-sqlite3"))(":memory:")' 2>/dev/null; then
    npm_config_build_from_source=true npm_config_nodedir="$PWD/env" npm rebuild better-sqlite3
fi
