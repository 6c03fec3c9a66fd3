#!/usr/bin/env bash
# How gcnsim 0.1.0 (commit 27723d5), as `gcnsim` on the PATH, made capture/ and expected/ from the other files here.
# They stand for what users have stored, so they are never edited or made again.
set -euo pipefail
mkdir expected

gcnsim run launch/tables.toml --json >expected/launch.json
mv launch/seen.npy launch/pool.npy expected

cc host.c -lOpenCL -o host
gcnsim exec --device cut-down.toml --capture capture -- ./host
gcnsim exec --device r9-290x --set cus=3 --compiler clang-19 --capture capture --capture-kernel blend -- ./host
rm host

gcnsim study study/study.toml --out expected/study.h5
gcnsim study study/folder.toml --out expected/folder.h5
gcnsim sweep study/scale.toml --set cus=1 --global 4096 --arg 'in=[]:iota' --arg 'out=[]:0' --vgprs 2,256 \
  --hdf5 expected/sweep.h5
xz -9e expected/*.h5
