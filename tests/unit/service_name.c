#include <sys/stat.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "estimate/service_name.h"
#include "support/check.h"

#define ID_END "456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define PODMAN "aaaa" ID_END
#define REMOVED "bbbb" ID_END
#define DOCKER "cccc" ID_END
#define ROOTLESS "dddd" ID_END
#define UNKNOWN "eeee" ID_END
#define UID "0a1b2c3d-1111-2222-3333-444455556666"
#define UID_IN_SLICE "0a1b2c3d_1111_2222_3333_444455556666"
#define STATIC_UID "5f0e8c1d9a7b4c3e2f1a0b9c8d7e6f5a"
#define USER "/user.slice/user-1000.slice/user@1000.service"
#define STORE "/var/lib/containers/storage/overlay-containers"

static char root[32];

static void put(const char *name, const char *text)
{
    OWNED_MEMORY char *path = xformat("%s%s", root, name);
    OWNED_MEMORY char *parent = file_parent(path);

    assert_true(file_make_directories(parent, 0700));
    assert_true(file_replace(path, text, strlen(text), 0600));
}

static int make_root(__attribute__((unused)) void **state)
{
    snprintf(root, sizeof(root), "/tmp/spectax-names-XXXXXX");
    assert_non_null(mkdtemp(root));
    setenv("SPECTAX_ROOT", root, 1);
    put("/etc/passwd",
        "broken\nbob:x:10000:1000::/home/bob:\nann:x:1000:1000:Ann:/srv/ann:/bin/sh\n");
    put(STORE "/containers.json", "[{\"id\":\"" PODMAN "\",\"names\":[\"shop\"]}, 7, {}]");
    put(STORE "/volatile-containers.json", "[{\"id\":\"" REMOVED "\",\"names\":[\"job\"]}]");
    put("/var/lib/docker/containers/" DOCKER "/config.v2.json", "{\"Name\":\"/cache\"}");
    put("/srv/ann/.local/share/containers/storage/vfs-containers/containers.json",
        "[{\"id\":\"" ROOTLESS "\",\"names\":[\"blog\"]}]");
    put("/var/log/pods/prod_api-7d9f_" UID "/api/0.log", "");
    put("/var/log/pods/kube-system_etcd-node1_" STATIC_UID "/etcd/0.log", "");
    put("/run/containerd/io.containerd.runtime.v2.task/default/redis/init.pid", "");
    return 0;
}

static int remove_root(__attribute__((unused)) void **state)
{
    return !file_remove_tree(root);
}

/* `expected` is "KIND NAME", or "program". */
static void assert_named_by(struct service_namer *namer, const char *cgroups, const char *expected)
{
    enum service_kind kind;
    OWNED_MEMORY char *name = service_name_of(namer, cgroups, &kind);
    OWNED_MEMORY char *got =
        xformat("%s%s%s", service_kind_names[kind], name ? " " : "", name ?: "");

    assert_that(text_equal(got, expected), "%s is '%s', not '%s'", cgroups, got, expected);
}

/* As cgroup v2, v1 and the hybrid of both show the path. */
static void assert_named(const char *path, const char *expected)
{
    OWNED(service_namer) *namer = service_namer_new();

    for (const char *const *form = LIST("0::@\n", "0::@", "3:cpu,cpuacct:/\n1:name=systemd:@\n",
                                        "5:pids:@\n2:cpuset:/\n1:name=systemd:@\n0::@\n");
         *form; form++) {
        OWNED_MEMORY char *cgroups = text_replace(*form, "@", path);

        assert_named_by(namer, cgroups, expected);
    }
}

TEST(units_are_named_and_logins_are_not)
{
    assert_named("/system.slice/nginx.service", "unit nginx.service");
    assert_named("/system.slice/system-postgresql.slice/postgresql@15-main.service",
                 "unit postgresql@15-main.service");
    assert_named("/system.slice/fsck@dev-by\\x2duuid.service", "unit fsck@dev-by-uuid.service");
    assert_named("/system.slice/a@\\x1b\\x00\\x2.service", "unit a@?\\x00\\x2.service");
    assert_named("/system.slice/systemd-udevd.service/udev", "unit systemd-udevd.service");
    assert_named("/system.slice/_cpu.service", "unit cpu.service");
    assert_named("/system.slice/backup.scope", "unit backup.scope");
    assert_named("/../../system.slice/cron.service", "unit cron.service");
    assert_named(USER "/app.slice/syncthing.service", "unit syncthing.service");
    assert_named("/machine.slice/machine-qemu\\x2d1\\x2dwin.scope/libvirt/vcpu0",
                 "unit machine-qemu-1-win.scope");
    for (const char *const *path =
             LIST("/", "/init.scope", "/system.slice", USER, USER "/init.scope",
                  "/user.slice/user-1000.slice/session-3.scope", "/system.slice/run-u12.scope",
                  USER "/app.slice/app-gnome-firefox-77.scope", "/batch/" STATIC_UID, "/docker",
                  "/kubepods/burstable", "/kubepods.slice/kubepods-besteffort.slice", "/pod" UID,
                  "/libpod_parent/conmon", "/default/other", "/default/..");
         *path; path++)
        assert_named(*path, "program");
}

TEST(containers_have_their_runtimes_names)
{
    for (const char *const *path =
             LIST("/machine.slice/libpod-" PODMAN ".scope",
                  "/machine.slice/libpod-" PODMAN ".scope/container",
                  "/machine.slice/libpod-conmon-" PODMAN ".scope", "/libpod_parent/libpod-" PODMAN,
                  "/machine.slice/machine-libpod_pod_" UNKNOWN ".slice/libpod-" PODMAN ".scope",
                  "/system.slice/shop.service/libpod-payload-" PODMAN "/system.slice/a.service",
                  "/system.slice/crio-" PODMAN ".scope");
         *path; path++)
        assert_named(*path, "container shop");
    assert_named("/system.slice/shop.service/runtime", "unit shop.service");
    assert_named("/machine.slice/libpod-" REMOVED ".scope", "container job");
    assert_named(USER "/user.slice/libpod-" ROOTLESS ".scope/container", "container blog");
    assert_named("/machine.slice/libpod-" ROOTLESS ".scope", "container dddd456789ab");
    assert_named("/docker/" DOCKER, "container cache");
    assert_named("/docker/" DOCKER "/docker/" UNKNOWN, "container cache");
    assert_named("/system.slice/docker-" DOCKER ".scope", "container cache");
    assert_named("/system.slice/nerdctl-" UNKNOWN ".scope", "container eeee456789ab");
    assert_named("/default/redis", "container redis");
    for (const char *const *path =
             LIST("/lxc.payload.my-box/system.slice/cron.service", "/lxc.monitor.my-box",
                  "/lxc/my-box/ns", "/lxc.payload/my-box", "/machine/my-box.libvirt-lxc",
                  "/machine.slice/machine-my\\x2dbox.scope/payload",
                  "/machine.slice/systemd-nspawn@my-box.service/payload/init.scope");
         *path; path++)
        assert_named(*path, "container my-box");
}

/* kubelet's rule: the systemd driver joins all the parts so far with '-', at every level. */
static char *kubelet_path(const char *parts, bool is_systemd)
{
    SCOPED(strlist) split = {0};
    SCOPED(buffer) path = {0};
    SCOPED(buffer) slice = {0};

    strlist_split(&split, parts, "/");
    for (size_t i = 0; i < split.count; i++) {
        OWNED_MEMORY char *escaped = text_replace(split.items[i], "-", "_");

        buffer_format(&slice, "%s%s", i ? "-" : "", escaped);
        buffer_format(&path, "/%s%s", is_systemd ? slice.data : split.items[i],
                      is_systemd ? ".slice" : "");
    }
    return buffer_take(&path);
}

static void assert_pod_in_every_layout(const char *uid, const char *expected)
{
    static const char *const nodes[] = {"", "/system.slice/docker-" DOCKER ".scope"};
    static const char *const roots[] = {"", "kubelet", "my-root/k3s"};
    static const char *const classes[] = {"", "burstable", "besteffort"};

    for (size_t n = 0; n < COUNT(nodes) * COUNT(roots) * COUNT(classes) * 2; n++) {
        OWNED_MEMORY char *parts =
            xformat("%s/kubepods/%s/pod%s", roots[n % 3], classes[n / 3 % 3], uid);
        OWNED_MEMORY char *pod = kubelet_path(parts, n / 9 % 2);

        for (const char *const *leaf =
                 LIST("", "/" UNKNOWN, "/cri-containerd-" UNKNOWN ".scope", "/crio-" PODMAN,
                      "/crio-conmon-" PODMAN ".scope", "/docker-" DOCKER ".scope/init.scope");
             *leaf; leaf++) {
            OWNED_MEMORY char *path = xformat("%s%s%s", nodes[n / 18], pod, *leaf);

            assert_named(path, expected);
        }
    }
}

TEST(pods_are_named_in_every_layout_of_kubelet)
{
    assert_pod_in_every_layout(UID, "pod prod/api-7d9f");
    assert_pod_in_every_layout(STATIC_UID, "pod kube-system/etcd-node1");
    assert_pod_in_every_layout("99999999-1111-2222-3333-444455556666", "pod pod-99999999");
    assert_named("/kubepods.slice/kubepods-pod" UID_IN_SLICE ".slice", "pod prod/api-7d9f");
    /* kubelet has the systemd driver, and containerd has not. */
    assert_named("/system.slice/containerd.service/kubepods-burstable-pod" UID_IN_SLICE
                 ".slice:cri-containerd:" UNKNOWN,
                 "pod prod/api-7d9f");
}

TEST(hierarchies_that_disagree_give_the_most_specific_owner)
{
    OWNED(service_namer) *namer = service_namer_new();

    assert_named_by(namer, "4:memory:/docker/" DOCKER "\n0::/system.slice/containerd.service\n",
                    "container cache");
    assert_named_by(namer, "4:cpu:/system.slice/ssh.service\n1:name=systemd:/user.slice\n",
                    "program");
}

TEST(the_container_that_holds_this_whole_system_names_nothing)
{
    put("/proc/1/cgroup", "1:name=systemd:/docker/" DOCKER "/init.scope\n");
    assert_named("/docker/" DOCKER, "program");
    assert_named("/docker/" DOCKER "/system.slice/nginx.service", "unit nginx.service");
}

TEST(moved_stores_and_new_containers_are_found)
{
    OWNED(service_namer) *namer = service_namer_new();

    put("/etc/docker/daemon.json", "{\"data-root\": \"/big/docker\"}");
    put("/big/docker/containers/" UNKNOWN "/config.v2.json", "{\"Name\":\"/far\\u001b[0m\"}");
    put("/etc/containers/storage.conf",
        "[storage]\n# graphroot = \"/no\"\n graphroot = \"/big/p\"\n");
    put("/big/p/btrfs-containers/containers.json",
        "[{\"id\":\"1111" ID_END "\",\"names\":[\"a\"]}]");
    assert_named_by(namer, "0::/docker/" UNKNOWN, "container far?[0m");
    assert_named_by(namer, "0::/libpod-1111" ID_END, "container a");
    put("/big/p/btrfs-containers/containers.json",
        "[{\"id\":\"2222" ID_END "\",\"names\":[\"bb\"]}]");
    assert_named_by(namer, "0::/libpod-2222" ID_END, "container bb");
    assert_named_by(namer, "0::/libpod-1111" ID_END, "container a");
}

TEST(damaged_state_files_and_pipes_give_short_ids)
{
    OWNED_MEMORY char *pipe = xformat("%s" STORE "/volatile-containers.json", root);

    put(STORE "/containers.json", "[{\"id\":\"" PODMAN "\",\"names\":[\"sh");
    put("/var/lib/docker/containers/" DOCKER "/config.v2.json", "{\"Name\":\"/\"}");
    assert_true(remove(pipe) == 0 && mkfifo(pipe, 0600) == 0);
    assert_named("/libpod-" PODMAN, "container aaaa456789ab");
    assert_named("/docker/" DOCKER, "container cccc456789ab");
}

TEST(any_text_gives_a_printable_name_that_the_cache_does_not_change)
{
    static const char *const pieces[] = {
        "/",        "/",
        "/",        "\n0::/",
        "\n1:cpu:", ":",
        "-",        "_",
        "@",        "..",
        "\\x",      "2d",
        "0a",       "\xff",
        "\x1b",     ".service",
        ".scope",   ".slice",
        "kubepods", "-pod",
        "pod",      UID,
        (PODMAN),   (DOCKER),
        "lxc",      "lxc.payload.",
        "machine-", "user-",
        "1000",     "default",
        "redis",    "systemd-nspawn@",
    };
    OWNED(service_namer) *lasting = service_namer_new();
    size_t seen[SERVICE_POD + 1] = {0};

    for (unsigned round = 0; round < test_rounds(20000); round++) {
        struct random random = random_stream(1, round);
        OWNED(service_namer) *fresh = service_namer_new();
        SCOPED(buffer) text = {0};
        enum service_kind kind;

        buffer_add_text(&text, round % 4 ? "0::/" : "0::/kubepods/pod");
        for (size_t left = random_below(&random, 24); left; left--)
            buffer_add_text(&text, pieces[random_below(&random, COUNT(pieces))]);

        OWNED_MEMORY char *name = service_name_of(fresh, text.data, &kind);
        OWNED_MEMORY char *printable = text_printable(name ?: "");
        OWNED_MEMORY char *expected =
            xformat("%s%s%s", service_kind_names[kind], name ? " " : "", printable);
        assert_true(kind == SERVICE_PROGRAM ? !name : name && *name);
        assert_named_by(lasting, text.data, expected);
        seen[kind]++;
    }
    for (size_t kind = 0; kind < COUNT(seen); kind++)
        assert_true(seen[kind] > 0);
}

#define IN_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_ROOT(units_are_named_and_logins_are_not),
        IN_ROOT(containers_have_their_runtimes_names),
        IN_ROOT(pods_are_named_in_every_layout_of_kubelet),
        IN_ROOT(hierarchies_that_disagree_give_the_most_specific_owner),
        IN_ROOT(the_container_that_holds_this_whole_system_names_nothing),
        IN_ROOT(moved_stores_and_new_containers_are_found),
        IN_ROOT(damaged_state_files_and_pipes_give_short_ids),
        IN_ROOT(any_text_gives_a_printable_name_that_the_cache_does_not_change),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
