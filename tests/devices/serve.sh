#!/bin/bash
# Runs in new user, mount, process and network namespaces, in a device's folder. The servers and
# adb's own server, which scans ports, see only this namespace's loopback.
set -eu
tools=$1
ip link set lo up
mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
mount --bind passwd /etc/passwd
[ ! -d /dev/bus ] || mount -t tmpfs tmpfs /dev/bus # It hides any real phone.
mount -t proc proc root/proc
mount --bind /dev/null root/dev/null
mount -t tmpfs -o size=1g tmpfs root/home

# An sshd that is not root needs no other user.
unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -e -f sshd_config &

export HOME=$PWD ADBD_PORT=5555 ADB_MDNS=0 LD_LIBRARY_PATH=$tools/usr/lib/x86_64-linux-gnu/android
programs=$tools/usr/lib/android-sdk/platform-tools
unshare --mount bash -c 'mount --bind enter /bin/sh && exec ./without_vsock "$0"' "$programs/adbd" &
until ss -ltn | grep -q :5555 && ss -ltn | grep -q :2222; do sleep 0.05; done
"$programs/adb" start-server
"$programs/adb" wait-for-device
echo ready
read -r _
