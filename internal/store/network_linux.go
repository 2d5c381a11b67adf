package store

import "golang.org/x/sys/unix"

func networkFileSystem(dir string) string {
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil {
		return ""
	}
	return networkMagic[uint32(info.Type)]
}

var networkMagic = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "NFS", unix.CIFS_SUPER_MAGIC: "SMB", unix.SMB2_SUPER_MAGIC: "SMB", unix.CEPH_SUPER_MAGIC: "CephFS",
	unix.AFS_SUPER_MAGIC: "AFS", 0x0bd00bd0: "Lustre", 0x47504653: "GPFS", 0x19830326: "BeeGFS", 0xaad7aaea: "PanFS",
}
