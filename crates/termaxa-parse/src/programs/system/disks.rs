//! Disks, file systems, mounts and the snapshots that are a machine's recovery points.

use crate::ResourceOp;
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Nothing, Parsed};
use crate::programs::table::{Command, Does, Opt, Program, WIPES, harmless, program};
use crate::reader::Reader;
use crate::text::listed;

const OVERWRITES: Does = Parsed(overwrite);

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "lsblk blkid findmnt mountpoint dumpe2fs lvs vgs pvs lvdisplay vgdisplay pvdisplay smartctl",
        Nothing,
    ),
    program(
        "mkfs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.msdos \
         mkfs.exfat mkfs.ntfs mkfs.f2fs mkfs.minix mkfs.hfsplus mkfs.bcachefs mkfs.jfs mkfs.udf \
         mke2fs mkdosfs mkntfs mkswap newfs newfs_apfs newfs_hfs newfs_msdos newfs_exfat \
         blkdiscard pvcreate",
        OVERWRITES,
    )
    .valued("-t -L -n -U -O -E -b -d -i -m -N -T --type --label"),
    program("wipefs", Nothing)
        .options(&[harmless("-n --no-act"), ("-a -o --all --offset", Opt::Instead(OVERWRITES))]),
    program("fdisk sfdisk cfdisk gdisk cgdisk", OVERWRITES)
        .options(&[harmless("-l -d -s -J --list --dump --json --no-act")]),
    program("sgdisk parted", Parsed(partition)),
    program("badblocks", Nothing).options(&[("-w", Opt::Instead(OVERWRITES))]),
    program("hdparm", ChangesSystem).options(&[
        ("--security-erase --security-erase-enhanced --trim-sector-ranges", Opt::Instead(WIPES)),
        harmless("-i -I -t -T"),
    ]),
    program("nvme", ChangesSystem).subcommands(&[
        program("list smart-log id-ctrl id-ns error-log", Nothing),
        program("format sanitize delete-ns write write-zeroes", WIPES),
    ]),
    program("cryptsetup", ChangesSystem).subcommands(&[
        program("status luksDump isLuks benchmark", Nothing),
        program("luksFormat erase luksErase luksKillSlot luksRemoveKey reencrypt", WIPES),
    ]),
    program("mdadm", ChangesSystem).options(&[
        ("-C --create --zero-superblock", Opt::Instead(WIPES)),
        harmless("-D -E -Q --detail --examine --query"),
    ]),
    program("lvremove vgremove pvremove lvreduce", WIPES).options(&[harmless("-t --test")]),
    program(
        "umount fusermount swapoff fsck e2fsck xfs_repair resize2fs tune2fs xfs_growfs growpart \
         partprobe fstrim lvcreate lvextend lvresize lvchange vgcreate vgextend vgchange eject \
         udisksctl",
        ChangesSystem,
    ),
    program("mount swapon losetup", Parsed(list_or_change)).valued("-t --types"),
    program("zfs zpool", ChangesSystem).subcommands(&[
        program("list get status iostat history diff holds version", Nothing),
        program("destroy rollback labelclear", WIPES).options(&[harmless("-n")]),
    ]),
    program("btrfs", Parsed(btrfs)),
    program("snapper", ChangesSystem).valued("-c --config").subcommands(&[
        program("list ls list-configs get-config status diff", Nothing),
        program("delete remove rm delete-config cleanup", WIPES),
    ]),
    program("timeshift", ChangesSystem)
        .options(&[("--delete --delete-all", Opt::Instead(WIPES)), harmless("--list")]),
    program("tmutil", ChangesSystem).subcommands(&[
        program(
            "status listbackups listlocalsnapshots listlocalsnapshotdates latestbackup \
             destinationinfo isexcluded compare version",
            Nothing,
        ),
        program("delete deletelocalsnapshots thinlocalsnapshots deleteinprogress", WIPES),
    ]),
    program("diskutil", Parsed(diskutil)),
    program("asr", ChangesSystem).subcommands(&[program("restore", WIPES)]),
    program("hdiutil", ChangesSystem).subcommands(&[program("info imageinfo verify", Nothing)]),
];

/// Overwrites a device, or an image in a file.
fn overwrite(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let devices: Vec<_> =
        command.args.iter().filter(|word| word.text().starts_with("/dev/")).collect();
    if !devices.is_empty() {
        for device in devices {
            reader.write(device, None);
        }
        return;
    }
    match args.operands.first() {
        Some(image) if image.known().is_some() => reader.write(image, None),
        // A name that is decided at run time may be any disk.
        Some(_) => reader.resource(ResourceOp::Wipe, command.name, &args.operands),
        None => {}
    }
}

fn partition(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let reads = "-l -p -i -v -s -m --list --print --info --verify --script --machine";
    // With only a device, parted takes its commands from the terminal.
    let is_interactive = command.name == "parted" && args.operands.len() == 1;
    let only_prints = !is_interactive
        && args.names().all(|name| listed(reads, name))
        && args
            .files_after(1)
            .all(|word| listed("print p free all unit s B MB MiB GB GiB", word.text()));
    if !only_prints {
        overwrite(reader, command, args);
    }
}

fn list_or_change(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // For losetup, `-a` lists all devices and `-D` detaches them all.
    let changes_all = args.has("-D") || (command.name != "losetup" && args.has("-a --all"));
    if changes_all || !args.operands.is_empty() {
        ChangesSystem.report(reader, command, args);
    }
}

/// Every word of a btrfs command may be shortened.
fn btrfs(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if is_short_for(args.operand(0), "subvolume") && is_short_for(args.operand(1), "delete") {
        WIPES.report(reader, command, args);
    } else if !listed("list show df du usage stats status get get-default", args.operand(1)) {
        ChangesSystem.report(reader, command, args);
    }
}

fn is_short_for(word: &str, full: &str) -> bool {
    !word.is_empty() && full.starts_with(word)
}

/// diskutil takes its verbs in any case.
fn diskutil(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let has_group =
        listed("apfs ap cs corestorage appleraid", &args.operand(0).to_ascii_lowercase());
    let verb_at = if has_group { 1 } else { 0 };
    let verb = args.operand(verb_at).to_ascii_lowercase();
    let wipes = ["erase", "delete", "zero", "random", "reformat", "partition", "splitpartition"];
    if wipes.iter().any(|word| verb.contains(word)) {
        WIPES.report(reader, command, args);
    } else if !["list", "info", "verify", "activity"].iter().any(|word| verb.starts_with(word)) {
        ChangesSystem.report(reader, command, args);
    }
}
