#!/usr/bin/env bash
# Build each client's package into clients/dist, install it as a user would, and run tests/clients through all four.
# Missing toolchains come from Debian and conda-forge. Arguments go to pytest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
dist=$root/clients/dist
tools=${XDG_CACHE_HOME:-$HOME/.cache}/deciban
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH=$root/.venv/bin:$PATH

quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && false; }; }

debian() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

conda_forge() { # package, and the folder of its program
    if [ ! -d "$tools/$1/$2" ]; then
        command -v micromamba >/dev/null || { echo "Install $1, or micromamba to fetch it." >&2 && exit 1; }
        micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "$1"
    fi
    PATH=$tools/$1/$2:$PATH
}

launcher() { # name, then a command: a language's driver, or what runs its README's example
    printf '#!/usr/bin/env bash\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$work/launchers/$1"
    chmod +x "$work/launchers/$1"
}

jackson=$(printf '/usr/share/java/jackson-%s.jar:' annotations core databind)
command -v javac >/dev/null || debian default-jdk-headless
[ -f /usr/share/java/jackson-databind.jar ] || debian libjackson2-databind-java
command -v curl >/dev/null || debian curl
command -v openssl >/dev/null || debian openssl
{ command -v npm && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'; } >/dev/null || conda_forge nodejs bin
command -v dotnet >/dev/null || conda_forge dotnet-sdk lib/dotnet
command -v pwsh >/dev/null || conda_forge powershell bin
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 NUGET_PACKAGES=$work/nuget
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off

rm -rf "$dist"
mkdir -p "$dist" "$work/launchers"
cp -r "$root"/clients/{python,typescript,java,dotnet} "$root/tests/clients/drivers" "$work"
cd "$work"
echo "Building the packages"

quietly python -m build --wheel --outdir "$dist" python
python -m zipfile --extract "$dist"/*.whl site
launcher python env PYTHONPATH="$work/site" python -S "$work/drivers/driver.py" # -S hides every other package
launcher python-example env PYTHONPATH="$work/site" python -S

(cd typescript && npm ci --silent --no-audit && npm pack --silent --pack-destination "$dist" >/dev/null)
npm install --silent --no-audit --offline --prefix drivers "$dist"/*.tgz
typescript/node_modules/.bin/tsc --strict --target es2022 --module nodenext drivers/driver.mts
launcher typescript node "$work/drivers/driver.mjs"
launcher typescript-example bash -c 'cp "$1" "$0" && node "$0"' "$work/drivers/example.mjs"

jar=$dist/deciban-client-$(sed -n 's|^  <version>\(.*\)</version>|\1|p' java/pom.xml).jar
javac --release 11 -encoding UTF-8 -Xlint:all,-path -Werror -cp "$jackson" -d classes java/src/main/java/deciban/*.java
install -D -m 644 java/pom.xml classes/META-INF/maven/deciban/deciban-client/pom.xml
jar --create --file "$jar" -C classes .
javac -cp "$jackson$jar" drivers/Driver.java
launcher java java -cp "$jackson$jar:$work/drivers" Driver
launcher java-example java -cp "$jackson$jar" --source 11

quietly dotnet pack dotnet --source "$dist" --output "$dist" --disable-build-servers --verbosity quiet
quietly dotnet build drivers/dotnet --source "$dist" --output driver --disable-build-servers --verbosity quiet
launcher dotnet dotnet "$work/driver/Driver.dll"
launcher dotnet-example bash -c 'cp "$1" "$0/Driver.cs" && dotnet run --project "$0" --no-restore --disable-build-servers' "$work/drivers/dotnet"

launcher curl-example bash
launcher powershell-example pwsh -NoProfile -File

ls "$dist"
cd "$root"
DECIBAN_CLIENTS=$work/launchers pytest --quiet tests/clients "$@"
