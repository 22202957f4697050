import("./claykiln_page.js").then(page => page.default()).catch(error => document.getElementById("status").append(` ${error}`));
