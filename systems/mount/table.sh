# shellcheck shell=sh

# What is mounted, in the form of fstab.
mount_table() { if [ -r /proc/self/mounts ]; then cat /proc/self/mounts; else mount -p; fi; }

# The active swap, by its first word.
swap_table() { if [ -r /proc/swaps ]; then cat /proc/swaps; else swapctl -l 2>/dev/null || true; fi; }
