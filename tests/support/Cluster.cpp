#include "tests/support/Cluster.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "tests/support/Sandbox.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <netinet/in.h>
#include <unistd.h>

namespace ks::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t nobody = 65534;

uid_t serverUser()
{
    return getuid() == 0 ? nobody : getuid();
}

gid_t serverGroup()
{
    return getuid() == 0 ? nobody : getgid();
}

std::string contentOf(const fs::path& path)
{
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

int freePort()
{
    const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (bind(probe.number(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        getsockname(probe.number(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
        throw std::runtime_error("no port is free on loopback");
    return ntohs(address.sin_port);
}

/// Where a package has put it, under that name or with Debian's suffix for Slurm.
std::string unpacked(const fs::path& root, const std::string& name)
{
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
        const std::string found = entry.path().filename();
        if ((found == name || found == name + "-wlm") && entry.is_regular_file() &&
            (contains(name, ".so") || access(entry.path().c_str(), X_OK) == 0))
            return entry.path();
    }
    return {};
}

} // namespace

std::string Cluster::whyMissing()
{
    if (!fs::exists(sourcePath("build/servers/usr/sbin/sshd")) || findProgram("ssh").empty())
        return "sshd and Slurm are not unpacked in build/servers; installer/test does that on Debian";
    return {};
}

Cluster::Cluster() : m_folder("/tmp/ks-cluster-XXXXXX"), m_sshPort(freePort())
{
    // A copy, since the servers' user may not be able to enter the repository.
    fs::create_directories(path("root/usr"));
    for (const char* folder : {"bin", "usr/bin", "usr/sbin", "usr/lib"}) {
        if (const fs::path from = sourcePath(concat("build/servers/", folder)); fs::exists(from))
            fs::copy(from, path(concat("root/", folder)),
                     fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    }
    // Slurm's daemons go by their own names to tell which plug-ins they may load.
    for (const char* name : {"slurmctld", "slurmd", "slurmstepd"})
        fs::rename(unpacked(path("root"), name), path(concat("root/usr/sbin/", name)));
    configureSsh();
    const std::string accounts =
        concat("LD_PRELOAD=", unpacked(path("root"), "libnss_wrapper.so"),
               " NSS_WRAPPER_PASSWD=", path("passwd"), " NSS_WRAPPER_GROUP=", path("group"));
    const std::string sshd = wrap("sshd", accounts);
    serve({sshd, "-D", "-f", path("sshd_config"), "-E", path("sshd.log")},
          [this] { return contains(contentOf(path("sshd.log")), "Server listening"); });
}

Cluster::~Cluster()
{
    if (m_servers.size() > 1)
        runProgram({slurm("scancel"), "--partition=all"}, 10);
    for (; !m_servers.empty(); m_servers.pop_back()) {
        m_servers.back()->terminate();
        m_servers.back()->waitForExit(3);
    }
}

void Cluster::configureSsh()
{
    for (const auto& [name, phrase] : {std::pair("host", ""), {"plain", ""}, {"locked", "sesame"}})
        runProgram(
            {"ssh-keygen", "-q", "-a", "1", "-t", "ed25519", "-N", phrase, "-f", path(concat(name, ".key"))},
            60);
    const std::string ids = concat(":x:", serverUser(), ':', serverGroup(), "::", path("home"), ':');
    write("passwd", concat("tester", ids, "/bin/bash\ncshuser", ids, unpacked(path("root"), "tcsh"), '\n'));
    write("group", concat("testers:x:", serverGroup(), ":\n"));
    write("banner", "Authorised use only.\n");
    write("home/.bashrc", "echo 'Welcome to the cluster'; printf 'quota: 97%%' >&2; printf 'no line end'\n");
    write("home/.cshrc", "echo 'Welcome to csh'\n");
    write("authorized_keys", contentOf(path("plain.key.pub")) + contentOf(path("locked.key.pub")));
    const std::string session = unpacked(path("root"), "sshd-session"),
                      auth = unpacked(path("root"), "sshd-auth");
    write("sshd_config",
          concat("ListenAddress 127.0.0.1:", m_sshPort, "\nHostKey ", path("host.key"),
                 "\nAuthorizedKeysFile ", path("authorized_keys"), "\nBanner ", path("banner"),
                 "\nSetEnv KS_CLUSTER=", path(""),
                 "\nPidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n"
                 "KbdInteractiveAuthentication no\nMaxStartups 100\nDisableForwarding yes\n",
                 session.empty() ? "" : concat("PerSourcePenalties no\nSshdSessionPath ", session, '\n'),
                 auth.empty() ? "" : concat("SshdAuthPath ", auth, '\n')));
    write("known_hosts",
          concat("node ", contentOf(path("host.key.pub")), "impostor ", contentOf(path("plain.key.pub"))));
    write("ssh_config",
          concat("Host csh\n User cshuser\nHost stranger\n HostKeyAlias stranger\nHost impostor\n "
                 "HostKeyAlias impostor\n"
                 "Host locked\n IdentityFile ",
                 path("locked.key"), "\nHost * !locked\n IdentityFile ", path("plain.key"),
                 "\nHost *\n HostName 127.0.0.1\n Port ", m_sshPort,
                 "\n User tester\n HostKeyAlias node\n UserKnownHostsFile ", path("known_hosts"),
                 "\n GlobalKnownHostsFile /dev/null\n IdentitiesOnly yes\n IdentityAgent none\n"
                 " KexAlgorithms curve25519-sha256\n"));
}

void Cluster::startSlurm()
{
    configureSlurm();
    for (const char* name : {"munged", "slurmctld", "slurmd", "srun", "squeue", "sinfo", "scancel"})
        wrap(name, concat("SLURM_CONF=", path("slurm.conf"), " HOME=", path("home"), " XDG_CACHE_HOME=",
                          path("home/.cache"), name == std::string("srun") ? " KS_CLUSTER=" + path("") : ""));
    serve({slurm("munged"), "--foreground", "--force", "--socket=" + path("munge.socket"),
           "--key-file=" + path("munge.key"), "--pid-file=" + path("munge.pid"),
           "--seed-file=" + path("munge.seed")},
          [this] { return fs::exists(path("munge.socket")); });
    serve({slurm("slurmctld"), "-D"},
          [this] { return contains(contentOf(path("slurmctld.log")), "Running as primary"); });
    serve({slurm("slurmd"), "-D", "-N", "node", "-d", unpacked(path("root"), "slurmstepd")},
          [this] { return trimmed(runProgram({slurm("sinfo"), "-h", "-o", "%t"}, 20).output) == "idle"; });
}

void Cluster::configureSlurm()
{
    fs::permissions(write("munge.key", contentOf(path("host.key"))), fs::perms::owner_read);
    fs::create_directories(path("state"));
    fs::create_directories(path("spool"));
    write(
        "slurm.conf",
        concat(
            "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort=", freePort(),
            "\nSlurmdPort=", freePort(),
            "\nCommunicationParameters=NoInAddrAny,NoCtldInAddrAny\nSlurmUser=", serverUser(),
            "\nSlurmdUser=", serverUser(), "\nAuthType=auth/munge\nAuthInfo=socket=", path("munge.socket"),
            "\nPluginDir=", fs::path(unpacked(path("root"), "auth_munge.so")).parent_path().string(),
            "\nStateSaveLocation=", path("state"), "\nSlurmdSpoolDir=", path("spool"),
            "\nSlurmctldPidFile=", path("slurmctld.pid"), "\nSlurmdPidFile=", path("slurmd.pid"),
            "\nSlurmctldLogFile=", path("slurmctld.log"), "\nSlurmdLogFile=", path("slurmd.log"),
            "\nMailProg=/bin/true\nProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n"
            "SelectType=select/linear\nSchedulerType=sched/"
            "builtin\nSchedulerParameters=sched_min_interval=0,sched_interval=1\n"
            "SlurmdParameters=config_overrides\nReturnToService=2\nKillWait=2\nMessageTimeout=30\n"
            "NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2\n"
            "PartitionName=all Nodes=node Default=YES State=UP\n"));
}

std::string Cluster::path(const std::string& name) const
{
    return m_folder.path().toStdString() + '/' + name;
}

std::string Cluster::write(const std::string& name, const std::string& content, bool executable) const
{
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    fs::permissions(path(name), fs::perms(executable ? 0700 : 0600));
    handOver();
    return path(name);
}

std::string Cluster::ssh(const std::string& host) const
{
    return concat("ssh -F ", path("ssh_config"), ' ', host);
}

std::string Cluster::queue() const
{
    return runProgram({slurm("squeue"), "-h", "-o", "%T"}, 60).output;
}

int Cluster::logins() const
{
    return static_cast<int>(
        std::ranges::count_if(split(contentOf(path("sshd.log")), '\n'),
                              [](const std::string& line) { return contains(line, "Accepted "); }));
}

std::vector<int> Cluster::processesNamed(const std::string& part) const
{
    std::vector<int> found;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
        const auto id = parseInteger(entry.path().filename().string());
        if (id && contains(contentOf(entry.path() / "environ"), "KS_CLUSTER=" + path("")) &&
            contains(contentOf(entry.path() / "cmdline"), part))
            found.push_back(static_cast<int>(*id));
    }
    return found;
}

std::vector<std::string> Cluster::leftovers() const
{
    std::vector<std::string> lines;
    for (const int id : processesNamed(""))
        lines.push_back(replaced(contentOf(concat("/proc/", id, "/cmdline")), {"\0", 1}, " "));
    return lines;
}

void Cluster::handOver() const
{
    if (getuid() == 0)
        runProgram({"chown", "-R", concat(nobody, ':', nobody), path("")}, 60);
}

/// A script in bin/ that runs the unpacked program as the servers' user.
std::string Cluster::wrap(const std::string& name, const std::string& environment) const
{
    const fs::path plugins = fs::path(unpacked(path("root"), "auth_munge.so")).parent_path();
    return write("bin/" + name,
                 concat("#!/bin/sh\ncd ", path("home"),
                        "\n[ \"$(id -u)\" = 0 ] && drop='setpriv --reuid=", nobody, " --regid=", nobody,
                        " --clear-groups'\nexec $drop env LD_LIBRARY_PATH=", plugins.string(), ':',
                        plugins.parent_path().string(), ' ', environment, ' ', unpacked(path("root"), name),
                        " \"$@\"\n"),
                 true);
}

void Cluster::serve(const std::vector<std::string>& command, const std::function<bool()>& isReady)
{
    Process& server = *m_servers.emplace_back(std::make_unique<Process>(ProcessSpec{command}));
    for (const Stopwatch watch; !isReady();) {
        if (server.waitForExit(0.05) || watch.seconds() > 60)
            throw std::runtime_error(
                concat(command[0], " did not come up: ", server.takeErrors(), contentOf(path("sshd.log"))));
    }
}

} // namespace ks::test
