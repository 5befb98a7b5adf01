package installed_test

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
)

func TestTheScriptInstallsFromAnAddressAndRemovesAll(t *testing.T) {
	u := newNewcomer(t)
	site := httptest.NewServer(http.FileServer(http.Dir(u.release)))
	defer site.Close()
	u.expect("sh -s "+site.URL+"/ <$RELEASE/install.sh", 0, "Installed commander "+version, "not on your PATH")
	u.expect("cat ~/.local/share/man/man1/commander.1", 0, ".SS commander task", `\-\-listen`)
	u.expect("sh $RELEASE/install.sh --uninstall", 0, "Removed")
	if left := u.expect("find ~/.local -type f -name '*commander*'", 0); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}

func TestAnInstallThatCannotWorkSaysWhyAndChangesNothing(t *testing.T) {
	u := newNewcomer(t)
	u.expect(`mkdir ~/cut; cp $RELEASE/SHA256SUMS ~/cut; head -c 9999 $RELEASE/*.tar.gz >~/cut/`+archive+`.tar.gz
		sh $RELEASE/install.sh ~/cut`, 1, "is damaged")
	u.expect("sh $RELEASE/install.sh ~/nowhere", 1, "could not be fetched")
	u.expect(": >~/cut/SHA256SUMS; sh $RELEASE/install.sh ~/cut", 1, "has no archive for")
	u.expect("PREFIX=$HOME/.gitconfig sh $RELEASE/install.sh", 1, "set PREFIX")
	u.expect("test ! -e ~/.local/bin", 0)
}

func TestThePackagesAndTheFormulaHoldThisBuild(t *testing.T) {
	u := newNewcomer(t)
	sum, _, _ := strings.Cut(u.expect("shasum -a 256 $RELEASE/*.tar.gz", 0), " ")
	u.expect("cat $RELEASE/commander.rb", 0, `sha256 "`+sum+`"`, `url "file://`+u.release+"/"+archive+`.tar.gz"`)
	if runtime.GOOS != "linux" {
		return // the packages are for Linux
	}
	u.expect("cat $RELEASE/SHA256SUMS", 0, archive+".rpm", archive+".deb")
	u.expect("cd; ar x $RELEASE/*.deb; tar -xOf control.tar.gz ./control", 0, "Version: 1.2.0+3+gabc")
	u.expect("cd; tar -xvf data.tar.gz", 0, "man1/commander.1", "completions/_commander")
	u.expect("~/usr/bin/commander version", 0, "commander "+version)
}
