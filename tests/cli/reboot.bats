#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# --reboot, always on a stand-in root. tests/slow/reboot-*.bats have the real boot loaders.

load ../support/common
load ../support/boot_machine

# campaign STATUS ARGUMENT...
campaign() {
    spectax_exits "$1" run --reboot --yes --settle 1ms -o result "${@:2}"
}

ends_well() {
    keep_booting "$@"
    left_no_trace
    is_in_usual_boot
    spectax_exits 0 report --json result
}

refuses() {
    describe_boot_files >"$BATS_TEST_TMPDIR/boot-files"
    campaign 3 --vary pti -- true
    says "$1"
    left_no_trace
    [[ ! -e result ]]
}

@test "three blocks by default, hooks once, and the asker's environment and folder in every boot" {
    make_machine
    SECRET=hunter2 campaign 0 --vary pti --json --setup 'echo up {dir} >>log; touch {dir}/data' \
        --cleanup 'echo down >>log' -- sh -c 'test "$SECRET" -a -e log -a -e {dir}/data'
    holds '.complete == false and .campaign == {loader: "GRUB", reboots: 7, seconds: 420, exposed: ["pti=off: meltdown"]}'
    [[ $(stat -c %a "$SPECTAX_ROOT$STATE"/{.,campaign.json,campaign.jsonl,spectax} | xargs) == '755 600 600 755' ]]
    contains "$(cat "$GRUB/custom.cfg")" 'search --set=root --fs-uuid 1234'
    contains "$(cat "$GRUB/custom.cfg")" 'initrd /ucode.img /initrd.img-6.1'
    lacks "$(cat "$GRUB/custom.cfg")" savedefault
    ends_well
    holds '.complete and (.cells | length == 2 and all(.verified and .metrics.wall.n == 3))'
    [[ $(grep -c 'ro quiet pti=o.* panic=10 ' boots) == 6 && $(wc -l <boots) == 7 ]]
    [[ $(cut -d ' ' -f 1 log | xargs) == 'up down' && ! -e $(awk '{ print $2; exit }' log) ]]
    lacks "$(cat result)" hunter2
}

@test "with BLS entries no entry file is added, and the user's custom.cfg comes back" {
    make_machine bls
    printf 'set color=1' >"$GRUB/custom.cfg"
    set_grubenv 'next_entry=\nsaved_entry=id-6.1\n'
    describe_boot_files >"$BATS_TEST_TMPDIR/boot-files"
    campaign 0 --vary pti --runs 1 -- true
    contains "$(tr -d '\t' <"$GRUB/custom.cfg")" 'for name in $early_initrd; do set spectax_early="$spectax_early /$name"'
    contains "$(cat "$GRUB/custom.cfg")" 'initrd $spectax_early /initramfs-6.1.img $tuned_initrd'
    [[ $(ls "$SPECTAX_ROOT/boot/loader/entries") == id-6.1.conf ]]
    ends_well
    holds '.complete'
}

@test "it shows reboots, time and exposure, and asks" {
    make_machine
    spectax_exits 3 run --reboot --vary pti -- true </dev/null
    says 'reboot 7 times through GRUB'
    says 'about 7 min'
    says 'pti=off: meltdown'
    says '--yes'
    run -3 script -qec "$SPECTAX run --reboot --vary pti -- true" /dev/null <<<n
    left_no_trace
    run -0 script -qec "$SPECTAX run --reboot --vary pti -- true" /dev/null <<<y
    [[ -e $SPECTAX_ROOT/restarting ]]
}

@test "an entry that would stick or be ignored is refused, and kexec is offered" {
    make_machine
    stand_in /sys/kernel/kexec_loaded 0
    add_tool kexec 'exit 1'
    for storage in 'ext4 /dev/mapper/boot:LVM' 'ext4 /dev/md0:RAID' 'btrfs /dev/sda2:btrfs' 'zfs bpool/BOOT:zfs'; do
        stand_in /proc/self/mountinfo "21 20 8:2 / /boot rw - ${storage%:*} rw"
        refuses "grubenv on ${storage#*:}"
        says 'spectax run --reboot --kexec'
    done
    stand_in /proc/self/mountinfo '21 20 8:2 / /boot rw - ext4 /dev/root rw'
    stand_in /sys/dev/block/8:2/md/level raid1
    refuses RAID
    rm -r "$SPECTAX_ROOT/sys/dev"
    set_grubenv 'next_entry=windows\n'
    refuses "already set to boot 'windows'"
    : >"$GRUB/grubenv"
    refuses 'missing or damaged'
    sed -i '/custom.cfg/d' "$GRUB/grub.cfg"
    refuses 'never reads custom.cfg'
    sed -i '/next_entry/s/^/#/' "$GRUB/grub.cfg"
    refuses 'never reads next_entry'
}

@test "a kernel that is not installed is refused before the first reboot" {
    make_machine
    campaign 3 --vary kernel=6.1,6.9 -- true
    says '6.9 is not installed'
    left_no_trace
}

@test "systemd-boot is refused where the new entry would become the default" {
    make_machine bls
    mkdir -p "$SPECTAX_ROOT/sys/firmware/efi/efivars"
    { printf '\6\0\0\0' && printf 'systemd-boot 252' | iconv -t UTF-16LE; } \
        >"$SPECTAX_ROOT/sys/firmware/efi/efivars/LoaderInfo-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
    add_tool bootctl 'echo "title: x (default)"; echo "   id: $(ls $root/boot/loader/entries | head -1)"'
    refuses 'bootctl set-default id-6.1.conf'
}

@test "a boot that fails three times is recorded and skipped" {
    make_machine
    campaign 0 --vary cmdline=default,bad,good --runs 2 -- true
    while [[ -e $SPECTAX_ROOT/restarting ]]; do
        if grep -qs "'bad'" "$GRUB/custom.cfg"; then boot panics; else boot; fi
    done
    ends_well
    holds '.complete and (.cells | length) == 2 and (.skipped[0].reason | test("bad did not come up, 3 times"))'
    [[ $(grep -c failed_boot result) == 3 && $(wc -l <boots) == 8 ]]
}

@test "when no trial comes up, the campaign ends by itself" {
    make_machine
    campaign 0 --vary pti -- true
    ends_well panics
    holds '.complete == false'
    [[ $(wc -l <boots) == 3 ]]
}

@test "an entry that sticks or is ignored after all ends the campaign at once" {
    make_machine
    for fate in 'sticks:did not clear' 'ignores:ignored'; do
        rm -f result boots
        campaign 0 --vary pti -- true
        ends_well "${fate%:*}"
        contains "$(cat result)" "GRUB ${fate#*:} the one-shot entry"
        (($(wc -l <boots) <= 2))
    done
}

@test "a boot that is cut short loses its own samples and no others" {
    make_machine
    campaign 0 --vary pti --param p=1,2 --runs 1 --warmup 0 -- sh -c \
        'echo {p} >>ran; test $(wc -l <ran) != 4 || kill -9 $(cat "$SPECTAX_ROOT/var/lib/spectax/lock")'
    boot
    boot
    [[ ! -e $SPECTAX_ROOT/restarting ]]
    boot
    ends_well
    holds '.complete and (.cells | all(.metrics.wall.samples == 1))'
    [[ $(wc -l <ran) == 6 ]]
}

@test "a workload that fails leads back to the usual boot, and resume asks again" {
    make_machine
    campaign 0 --vary pti --runs 1 -- test -e fixed
    ends_well
    holds '.complete == false'
    [[ $(wc -l <boots) == 2 ]]
    touch fixed
    spectax_exits 3 resume result </dev/null
    spectax_exits 0 resume --yes result
    ends_well
    holds '.complete'
}

@test "a failed set-up or a refused reboot leaves nothing behind" {
    make_machine
    campaign 1 --vary pti --setup false --cleanup 'touch cleaned' -- true
    left_no_trace
    [[ -e cleaned ]]
    touch "$SPECTAX_ROOT/refuse"
    campaign 1 --vary pti -- true
    left_no_trace
}

@test "restore aborts a campaign, keeps its samples, and says that the boot is still a trial" {
    make_machine
    campaign 0 --vary pti -- true
    spectax_exits 3 run --reboot --yes --vary pti -- true
    says 'under way'
    spectax_exits 0 campaign --json
    holds '.under_way and (.trial_boot | not) and (.result | endswith("/result"))'
    boot
    boot
    boot unitless
    spectax_exits 0 restore
    says 'still runs a trial'
    left_no_trace
    spectax_exits 0 report --json result
    holds '.complete == false and .cells[0].metrics.wall.n == 1'
    says 'left over from an aborted campaign'
    spectax_exits 0 restore --reboot
    ends_well
}

@test "a campaign whose state release 0.1.0 wrote is continued, or aborted by restore" {
    make_machine
    for ending in ends_well 'spectax_exits 0 restore'; do
        rm -f result
        campaign 0 --vary pti --runs 1 --cleanup 'echo {dir} >cleaned' -- true
        saved=$SPECTAX_ROOT$STATE/campaign.json
        # Every key is spelt out, so that a renamed one fails here.
        jq --arg line "BOOT_IMAGE=/vmlinuz-6.1 $USUAL_LINE" --arg here "$PWD" '{loader: "GRUB", line: $line,
            release: "6.1", result: "\($here)/result", asker: (.asker | {ids: (.ids | {uid, gid, groups}),
            environment, umask, limits}), places: {dir: "\($here)/scratch"}, phase: "armed", token, boot,
            tries: 1, result_bytes, block_s: 0, round_s: 0}' "$saved" >released
        rm -r "$(jq -r .places.dir "$saved")"
        mkdir scratch
        cp released "$saved"
        $ending
        rm -f "$SPECTAX_ROOT/restarting"
        left_no_trace
        [[ $(cat cleaned) == "$PWD/scratch" && ! -e scratch ]]
    done
}

@test "damaged state ends the campaign, and the user's copy of the plan decides nothing" {
    make_machine
    campaign 0 --vary cmdline=a,b --runs 1 -- true
    sed -i 's/"[ab]"/"evil"/g' result
    boot
    lacks "$(cat "$GRUB/custom.cfg")" evil
    echo '{' >"$SPECTAX_ROOT$STATE/campaign.json"
    keep_booting
    mv "$SPECTAX_ROOT$STATE"/result-*.jsonl kept
    left_no_trace
    is_in_usual_boot
    spectax_exits 0 report kept
}

@test "a stand-in uses none of this machine's tools" {
    make_machine
    rm "$SPECTAX_ROOT/usr/bin/systemctl"
    add_program bin/systemctl "touch $PWD/reached"
    ln -s "$PWD/bin/systemctl" "$SPECTAX_ROOT/usr/bin/"
    PATH=$PWD/bin:$PATH refuses '--reboot needs systemd'
    [[ ! -e reached ]]
}

@test "a signal, a lost /boot and a day's pause all lead back to the usual boot" {
    make_machine
    campaign 0 --vary pti -- sh -c 'kill $(cat "$SPECTAX_ROOT/var/lib/spectax/lock"); sleep 100'
    ends_well
    rm result
    campaign 0 --vary pti -- true
    boot unitless
    mv "$SPECTAX_ROOT"/{boot,lost}
    run_unit
    mv "$SPECTAX_ROOT"/{lost,boot}
    ends_well
    rm result
    campaign 0 --vary pti -- true
    touch -d '2 days ago' "$SPECTAX_ROOT$STATE/campaign.json"
    ends_well
    [[ $(wc -l <boots) == 6 ]]
}

@test "root acts on nothing that another user has put in its way" {
    [[ $EUID == 0 && $PWD == /tmp/* ]] || skip "needs root, and a folder under /tmp"
    make_machine
    campaign 0 --vary pti -- touch ran
    chown 65534 . result
    keep_booting
    is_in_usual_boot
    [[ ! -e ran ]]
    spectax_exits 2 resume --yes result
    says 'belongs to another user'
}

@test "nothing runs as root when the experiment's user is unknown in a later boot" {
    ((EUID == 0)) || skip "needs root, to become another user"
    make_machine
    add_program bin/getent 'echo "$2:x:65534:65534::/:/bin/sh"'
    printf 'user: from-ldap\ncommand: touch ran\ncleanup: touch ran\n' >study.yaml
    PATH=$PWD/bin:$PATH campaign 0 --vary pti study.yaml
    rm bin/getent
    keep_booting
    is_in_usual_boot
    [[ ! -e ran ]]
    contains "$(cat result)" "there is no user 'from-ldap'"
}

@test "a campaign is not resumed with a rebuilt program, unless forced" {
    make_machine
    add_program program ''
    campaign 0 --vary pti -- ./program
    for _ in 1 2 3; do boot; done
    spectax_exits 0 restore
    boot
    echo true >>program
    spectax_exits 2 resume --yes result
    says 'has changed'
    spectax_exits 0 resume --yes --force result
    ends_well
    holds '.complete and (.warning_codes | any(. == "program-changed"))'
}
