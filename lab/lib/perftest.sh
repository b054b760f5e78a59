# shellcheck shell=bash
# Debian 13's perftest for this machine, whatever its own C library.

# Prints a folder with ib_write_bw and the rest.
native_perftest() {
  local folder
  folder=$(cached perftest build_native_perftest)
  echo "$folder/usr/bin"
}

# The programs are patched and not wrapped in scripts, so that LD_PRELOAD reaches them alone.
build_native_perftest() {
  local folder=$1 libraries=$1/usr/lib/x86_64-linux-gnu patchelf program
  patchelf=$(conda_env patchelf patchelf)
  unpack_debian "$DEBIAN_13" "$folder" perftest
  for program in "$folder"/usr/bin/ib_*_{bw,lat}; do
    "$patchelf/bin/patchelf" --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
      --force-rpath --set-rpath "$libraries:$libraries/libibverbs" "$program"
  done
}
