document.body.append("Rollcall");
