/*
 * Git LFS, by way of git-lfs. Objects are kept in the mirror. Those that an agent makes travel in
 * the bundle, as files named by their hashes, until the push uploads them.
 */
#ifndef SHIP_GIT_LFS_H
#define SHIP_GIT_LFS_H

#include "git/repository.h"

#define LFS_POINTER_START "version https://git-lfs.github.com/spec/v1\n"

/* Sets repository->without_lfs if LFS files cannot be read or committed in a checkout of `tree`. */
bool lfs_consider(Repository *repository, const char *tree);

/* An environment in which git turns files into pointers, if it can. It needs no network. */
char **lfs_cleaning_environment(const Repository *repository);

/*
 * Runs a checkout that turns pointers into files. If some cannot be had, it leaves their pointers,
 * notes that in repository->lacking, and clears `is_whole`.
 */
bool lfs_check_out(Repository *repository, GitOptions options, const char *const *words,
                   bool *is_whole);

/* Gets the object that a pointer's blob names, if GitHub has it. */
bool lfs_fetch(Repository *repository, const char *blob);

/* A tree of the objects that the pointers in `content` name; "" if there are none. */
char *lfs_pack(Repository *repository, const GString *content);

/* Puts such a tree's objects with the mirror's. */
bool lfs_unpack(Repository *repository, const char *tree);

/* Sends GitHub the objects that the pointers in `content` name. */
bool lfs_upload(Repository *repository, const GString *content);

#endif
