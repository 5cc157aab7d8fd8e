#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Real KVM, inside an emulated AMD machine that has SVM. The outer guest is spectax's own.

load ../support/common
load ../support/kernel_trees

# under_kvm OUTER-OPTIONS SCRIPT: leaves what the script printed in $output.
under_kvm() {
    ((EUID == 0)) || skip "only root can load KVM's modules in the guest"
    find_kernel
    cat >inner <<END
set -e
grep -q spectax-agent /proc/1/comm
for name in irqbypass kvm ccp kvm-amd; do
    /usr/sbin/insmod "\$(find '$MODULES/kernel' -name \$name.ko)"
done
study() {
    '$SPECTAX' run --json --guest --kernel '$IMAGE' --guest-memory 300M --boot-timeout 300s "\$@"
}
$2
END
    # shellcheck disable=SC2086
    spectax_exits 0 run --guest --accel tcg --kernel "$IMAGE" --guest-cpu EPYC,+svm,+npt $1 --no-slice \
        --runs 1 --warmup 0 --output inherit -- sh -c 'sh inner >/tmp/out; status=$?; tr -d "\n" </tmp/out; echo; exit $status'
    output=${lines[0]}
}

@test "a study runs under KVM in slices, and is labelled as emulated" {
    under_kvm '' 'study --accel kvm --vary pti --runs 2 --param calls=20000 syscall -o /tmp/result >/tmp/report
        head -n 1 /tmp/result | jq -s . - /tmp/report'
    holds '.[0].plan.guest | .accel == "kvm" and .cpu == "host"'
    holds '.[1] | .complete and .sliced and .basis == "emulated" and (.warning_codes | index("emulated-host"))'
    holds '.[1].cells | all(.verified) and map(.evidence.mechanisms | any(. == "pti")) == [false, true]'
}

@test "the clock of a paused KVM guest stands still" {
    under_kvm '--guest-memory 4G' 'study --accel kvm --vary cmdline=a=1,a=2,a=3,a=4 --runs 1 --warmup 0 --metric "up=^([0-9.]+) " \
        -- cat /proc/uptime'
    # The first guest is paused while three more boot. If its clock ran on, it would show four boots.
    holds '.sliced and ([.cells[].metrics.up.center] | length == 4 and max / min < 2)'
    echo "# uptimes: $(jq -c '[.cells[].metrics.up.center]' <<<"$output")" >&3
}

@test "under KVM the CPU model is a factor, and the guest has the host's SMT" {
    under_kvm '--param smt=on' 'study --accel kvm --vary guest-cpu=host,qemu64 --runs 1 --no-slice syscall'
    holds '.cells | all(.verified) and map(.evidence.mechanisms | any(. == "safe-ret")) == [true, false]'
    holds '.cells[0].evidence | .smt and .cpus == 2'
}
