// The stand-ins behave as the manuals of sbatch, squeue, scontrol and slurm.conf say.
#include <fmt/core.h>

#include "tests/tools/study/study_test.h"

namespace gcnsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The default cluster takes long arrays. The one called far takes 3 tasks, into a hidden partition.
class SlurmSite : public StudyTest {
 protected:
  SlurmSite() {
    write_study("cus = [1, 2, 3, 4, 5]\n");
    write("far.conf", "MaxArraySize            = 4\n");
    write("bin/scontrol", R"(#!/bin/sh
case $1 in --clusters=far) cat far.conf ;; *) echo 'MaxArraySize            = 1001' ;; esac
)");
    write("bin/sbatch", R"(#!/bin/sh
until [ "${1##*/}" = task.sh ]; do
  case $1 in --array=*) echo "${1#*=}" | tr - ' ' >array ;; esac
  shift
done
printf '%s\0' "$@" >queued
echo 'Welcome to the site'
echo '77;far'
)");
    // The tasks run only once the job has been seen in the queue.
    write("bin/squeue", R"(#!/bin/sh
[ ! -e down ] || exit 1
case "$*" in *--clusters=far*--all*) echo 'CLUSTER: far' ;; *) exit 0 ;; esac
[ -e queued ] && [ -z "$SQUEUE_PARTITION" ] || exit 0
echo 77
for task in $(seq $(cat array)); do SLURM_ARRAY_TASK_ID=$task xargs -0 sh <queued >&2; done
rm queued
)");
  }

  Outcome submit(const std::string& options, const std::string& environment = "") const {
    return shell(fmt::format("chmod +x bin/*; PATH=$PWD/bin:$PATH {} '{}' {} --slurm {}", environment, GCNSIM_PROGRAM,
                             kStudy, options));
  }
};

TEST_F(SlurmSite, AJobIsFollowedToItsClusterAndKeptWithinItsArraySize) {
  const Outcome outcome = submit("--tasks 5 --sbatch='-p hidden -M near,far'", "SQUEUE_PARTITION=short");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("only 3 tasks"), HasSubstr("tasks 1-3 of 3 as job 77 on far")));
  EXPECT_THAT(column("status"), AllOf(testing::SizeIs(5), testing::Each("ok")));
}

TEST_F(SlurmSite, ALaterCommandWaitsOnTheSameCluster) {
  write("far.conf", "MaxArraySize = 100001\nSchedulerParameters = bf_continue,max_array_tasks=2,defer\n");
  write("down", "");
  EXPECT_THAT(submit("--sbatch=--clusters=far").err, AllOf(HasSubstr("tasks 1-2 of 2"), HasSubstr("squeue failed")));
  shell("rm down");
  const Outcome outcome = submit("");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("Job 77 on far is still in the queue"), testing::Not(HasSubstr("Submitted"))));
  EXPECT_THAT(column("status"), testing::SizeIs(5));
}

TEST_F(SlurmSite, AClusterWithoutArraysIsRefusedHoweverItIsNamed) {
  write("far.conf", "MaxArraySize = 0\n");
  for (const Outcome& outcome :
       {submit("--sbatch=-Mfar"), submit("--sbatch='--cluster far'"), submit("", "SBATCH_CLUSTERS=far")}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--shard I/N"));
  }
  EXPECT_FALSE(exists("queued"));
}

}  // namespace
}  // namespace gcnsim::test
