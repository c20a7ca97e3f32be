"""Small invented files, that no vendor's template fits."""

CONTACTS = """\
Contact ID,First Name,Last Name,E-mail,Other Email,Mobile,Office Phone,Company,Password,Last Modified
1,Ann,Lee,Ann@acme.example,ann.lee@gmail.com,+1 202 555 0143,202 555 0100,Acme,hunter2,2024-01-05
2,Bo,Chen,bo@acme.example,,(202) 555-0177,202 555 0100,Acme,secret,2024-01-06
3,Cy,Diaz,cy@gmail.com,,,,,,2024-01-07
"""

MBOX = """\
From 1@xxx Mon Jan 01 10:00:00 +0000 2024
Message-ID: <1@mail.example>
From: Ann Lee <ann.lee@gmail.com>
To: bo@acme.example, "Fox, Ed" <ed@fox.example>
Subject: Hello

Hi.
"""
