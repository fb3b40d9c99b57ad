#!/bin/sh
# Runs a test program on an emulated Ice Lake: on_avx512.sh FOLDER PROGRAM [ARGUMENT...]
# FOLDER keeps the emulator. qemu has no AVX-512, and Bochs before 3.0 gets even AVX2 wrong, so Bochs
# and a kernel are unpacked from Debian 13. Nothing is installed.
set -eu

mkdir -p "$1"
folder=$(realpath "$1")
program=$(realpath "$2")
shift 2
root=$folder/debian
libraries=$root/usr/lib/x86_64-linux-gnu

from_debian() {
  tool=$1
  shift
  "$tool" -qq -o Dir::Etc::SourceList="$folder/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt" \
    -o Debug::NoLocking=true "$@"
}

unpack_emulator() {
  mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial"
  echo "deb http://deb.debian.org/debian trixie main" >"$folder/sources.list"
  from_debian apt-get update
  from_debian apt-get install --download-only --no-install-recommends bochs bochs-term bochsbios \
    vgabios isolinux syslinux-common xorriso busybox-static linux-image-cloud-amd64
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  touch "$folder/unpacked"
}

# The guest has the program, its libraries, and a first process that runs it.
make_disc() {
  mkdir -p guest/bin guest/proc guest/tmp disc/isolinux
  cp "$root/usr/bin/busybox" guest/bin
  cp "$program" guest/program
  ldd "$program" | grep -o '/[^ ]*' | xargs cp --parents --dereference --target-directory guest
  for each; do printf '%s\0' "$each"; done >guest/arguments
  cat >guest/init <<END
#!/bin/busybox sh
busybox mount -t proc proc /proc
RC_PARAMS="${RC_PARAMS-}" HALFPIXEL_TARGET="${HALFPIXEL_TARGET-}" busybox xargs -0 /program <arguments
printf '\nexit status %s\n' \$?
busybox sleep 1
busybox poweroff -f
END
  chmod +x guest/init
  (cd guest && find . | bin/busybox cpio -o -H newc) >disc/initrd 2>/dev/null
  cp "$root"/boot/vmlinuz-* disc/vmlinuz
  cp "$root/usr/lib/ISOLINUX/isolinux.bin" "$root/usr/lib/syslinux/modules/bios/ldlinux.c32" \
    disc/isolinux
  echo "default /vmlinuz initrd=/initrd console=ttyS0,115200 quiet mitigations=off noxsaves" \
    "clearcpuid=xsavec,fsrm,pku" >disc/isolinux/isolinux.cfg
  "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$root/usr/bin/xorriso" -as mkisofs \
    -o disc.iso -b isolinux/isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table disc \
    2>xorriso.log
}

[ -e "$folder/unpacked" ] || unpack_emulator
run=$(mktemp --directory "$folder/run-XXXX")
cd "$run"
make_disc "$@"
cat >bochsrc <<END
megs: 1024
cpu: model=corei7_icelake_u, ips=200000000
romimage: file="$root/usr/share/bochs/BIOS-bochs-latest"
vgaromimage: file="$root/usr/share/vgabios/vgabios.bin"
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=output
display_library: term
sound: driver=dummy
log: bochs.log
panic: action=fatal
END

# Bochs wants a terminal, and takes the guest's power-off for a failure. Only SIGKILL stops it, which
# the limit on CPU time also sends if the guest hangs.
touch output
trap 'kill -KILL "$(cat pid)"; exit 130' HUP INT TERM
libraries=$libraries root=$root SHELL=/bin/sh TERM=vt100 LTDL_LIBRARY_PATH=$libraries/bochs/plugins \
  script --quiet --command 'echo $$ >pid; ulimit -t 7200
    exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/pulseaudio" \
    "$root/usr/bin/bochs-bin" -q -f bochsrc' screen.log </dev/null >/dev/null &
tail --lines +1 --follow --pid $! output &
wait
grep -q '^exit status 0' output || { echo "It failed. The logs are in $run." >&2 && exit 1; }
rm -r "$run"
