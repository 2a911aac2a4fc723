#!/bin/sh
# Cross-compiles the core with MinGW and the flags of src/Makevars.win, checks the disassembly for
# aligned wide moves, and runs the kernel tests under Wine. The processor must support AVX2.
#
#   sh tools/test-windows.sh OUTPUT_DIRECTORY
set -eu

root=$(pwd) compiler=x86_64-w64-mingw32-gcc
rm -rf "$1"
mkdir -p "$1"
cd "$1"

fail() {
  echo "$1" >&2
  exit 1
}

# Prints PKG_CFLAGS for the compiler $1. As in R's build, CC is set after Makevars.win is read.
get_flags() {
  printf 'CC = %s\nflags: ; @echo $(PKG_CFLAGS)\n' "$1" >Makeconf
  make --silent --no-print-directory -I "$root/src" -f "$root/src/Makevars.win" -f Makeconf flags
}

disassemble() {
  x86_64-w64-mingw32-objdump --disassemble --no-show-raw-insn "$@" >disassembly.txt
}

# Any register may hold a stack address, so this counts the moves with any memory operand.
count_aligned_wide_moves() {
  grep -E '\sv(movap[sd]|movdqa|movnt).*%[yz]mm' disassembly.txt | grep -c '(' || true
}

flags=$(get_flags $compiler)

# Debian patches MinGW to avoid most aligned moves, so the control case has them as assembly.
cat >spill.c <<'END'
void spill(void) {
  char slot[64];
  __asm__ volatile("vmovaps %%ymm0, %0; vmovdqa %0, %%ymm0; vmovdqa64 %%zmm0, %0" : "=m"(slot));
}
END
$compiler -O2 -c spill.c
disassemble spill.o
[ "$(count_aligned_wide_moves)" = 3 ] || fail "The check misses the aligned moves of spill.c."
$compiler $flags -O2 -c spill.c
disassemble spill.o
[ "$(count_aligned_wide_moves)" = 0 ] || fail "The flags '$flags' leave aligned moves in spill.c."

# A mock of an assembler before binutils 2.38, which rejects the option.
cat >old-compiler <<END
#!/bin/sh
case "\$*" in *unaligned-vector-move*) exit 1 ;; *) exec $compiler "\$@" ;; esac
END
chmod +x old-compiler
./old-compiler $(get_flags ./old-compiler) -O2 -I"$root/src/core" -c \
  "$root/src/core/kernels/kernel.c" "$root"/src/core/kernels/avx*.c
kernels=$(x86_64-w64-mingw32-nm kernel.o avx*.o | grep -oE 'som_\w+_kernel$' | sort -u | xargs)
[ "$kernels" = "som_portable_kernel som_sse2_kernel" ] ||
  fail "Without the assembler option, the build has the kernels '$kernels'."

$compiler $flags -O2 -static -I"$root/src/core" -o kernels.exe \
  "$root"/src/core/*/*.c "$root/tools/test-kernels.c" "$root/tools/edge-cases.c"
disassemble kernels.exe
grep -q '%ymm' disassembly.txt && grep -q '%zmm' disassembly.txt ||
  fail "kernels.exe lacks the AVX2 or the AVX-512 kernel."
move_count=$(count_aligned_wide_moves)
[ "$move_count" = 0 ] || fail "kernels.exe has $move_count aligned wide moves."
echo "kernels.exe has no aligned wide move to or from memory."

# Debian's wine64 package puts its programs outside the PATH.
export PATH="$PATH:/usr/lib/wine" WINEPREFIX="$PWD/wine" WINEDEBUG=-all
export WINEDLLOVERRIDES='mscoree,mshtml='
status=0
wine64 kernels.exe >kernels.log 2>&1 || status=$?
wineserver --wait
rm -rf "$WINEPREFIX"
cat kernels.log
[ $status = 0 ] && grep -q avx2 kernels.log || fail "The AVX2 kernel tests did not pass under Wine."
