#include "core/cpu_quota.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

namespace halfpixel::test {
namespace {

// A made-up /proc and /sys.
class CpuQuota : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    const std::filesystem::path file = root_ + path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << "\n";
  }

  void mount_version_2(const std::string& own_group) const {
    write("/proc/self/mountinfo",
          "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
          "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate");
    write("/proc/self/cgroup", "0::" + own_group);
  }

  // Beside an unused tree of version 2, as systemd mounts it.
  void mount_version_1(const std::string& top_group, const std::string& own_group) const {
    write("/proc/self/mountinfo",
          "30 22 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
          "31 22 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
          "32 22 0:28 " +
              top_group + " /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct");
    write("/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:" + own_group + "\n0::/");
  }

  void limit_version_1(const std::string& group, const std::string& quota) const {
    write("/sys/fs/cgroup/cpu,cpuacct" + group + "/cpu.cfs_quota_us", quota);
    write("/sys/fs/cgroup/cpu,cpuacct" + group + "/cpu.cfs_period_us", "100000");
  }

  [[nodiscard]] std::optional<int> quota() const { return cpu_quota(root_); }

 private:
  std::string root_ = testing::TempDir() + "halfpixel-" +
                      testing::UnitTest::GetInstance()->current_test_info()->name() + "-" +
                      std::to_string(getpid());
};

TEST_F(CpuQuota, IsThatOfAContainerRoundedUp) {
  mount_version_2("/");
  for (const auto& [text, cpus] :
       {std::pair{"200000 100000", 2}, {"250000 100000", 3}, {"1000 100000", 1}}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(quota(), cpus) << text;
  }
}

TEST_F(CpuQuota, IsTheLeastOfNestedGroups) {
  mount_version_2("/pods/pod:1/container");
  write("/sys/fs/cgroup/pods/cpu.max", "1600000 100000");
  write("/sys/fs/cgroup/pods/pod:1/cpu.max", "200000 50000");
  write("/sys/fs/cgroup/pods/pod:1/container/cpu.max", "max 100000");
  write("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000");
  EXPECT_EQ(quota(), 4);
}

TEST_F(CpuQuota, IsReadInVersion1) {
  mount_version_1("/", "/batch/job");
  limit_version_1("", "-1");
  limit_version_1("/batch/job", "-1");
  EXPECT_EQ(quota(), std::nullopt);
  limit_version_1("/batch", "300000");
  EXPECT_EQ(quota(), 3);
}

TEST_F(CpuQuota, IsFoundWhereTheMountStartsAtTheContainersGroup) {
  mount_version_1("/docker/abc", "/docker/abc/worker");
  limit_version_1("", "400000");
  EXPECT_EQ(quota(), 4);
  limit_version_1("/worker", "200000");
  EXPECT_EQ(quota(), 2);
}

TEST_F(CpuQuota, IsNotThatOfAnotherGroup) {
  mount_version_1("/docker/abc", "/docker/abcd");
  limit_version_1("", "400000");
  EXPECT_EQ(quota(), std::nullopt);
  mount_version_2("/../elsewhere");
  write("/sys/fs/cgroup/cpu.max", "100000 100000");
  EXPECT_EQ(quota(), std::nullopt);
}

TEST_F(CpuQuota, IsAbsentWhereNoneCanBeRead) {
  EXPECT_EQ(quota(), std::nullopt);
  mount_version_2("/");
  for (const char* text : {"max 100000", "", "200000", "200000 0", "two CPUs"}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(quota(), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace halfpixel::test
