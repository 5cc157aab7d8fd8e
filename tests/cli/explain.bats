#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../support/common

@test "a mechanism has what pays, its switch, what that takes along and what is cheaper" {
    spectax_exits 0 explain IBRS
    prints "every kernel entry"
    prints "spectre_v2=ibrs"
    prints "also turns off rsb-fill"
    prints "use spectre_v2=retpoline"
}

@test "a CVE or an alias finds its vulnerability, with this machine's state" {
    stand_in /sys/devices/system/cpu/vulnerabilities/meltdown 'Mitigation: PTI'
    spectax_exits 0 explain --json cve-2017-5754
    holds '.name == "meltdown" and .here == "mitigated (Mitigation: PTI)" and .vectors == ["user_kernel"]'
    holds '.mechanisms[0] | .name == "pti" and .here == "running"'
    spectax_exits 0 explain --json Downfall
    holds '.name == "gather_data_sampling" and (.here | startswith("unknown"))'
}

@test "every name that explain offers is explained" {
    spectax_exits 2 explain --json
    read -ra names < <(jq -r '.error.hint | sub(".*: "; "")' <<<"$output")
    [[ ${#names[@]} -gt 40 ]]
    for name in "${names[@]}" smt; do
        spectax_exits 0 explain "$name"
        prints "what it is"
    done
}

@test "a misspelt name gets a suggestion" {
    spectax_exits 2 explain retpolin
    says "did you mean 'retpoline'?"
}
